// SPDX-License-Identifier: GPL-2.0-only
/* Which variables may be used in a name: those that mean at the frame what they meant before. */
#include "code/slice/naming.h"

#include "base/text.h"

#define MAX_POINTS (2 + MAX_PARTS)

static const struct local_scope *scope_of(const struct naming *n, const struct local *local)
{
	return &n->locals->scopes.at[local->scope];
}

/* The compiler's own, such as a range loop's __for_begin, mean nothing to the reader. */
static bool is_in_sight(const struct naming *n, const struct local *local)
{
	const struct local_scope *scope = scope_of(n, local);

	return !scope->is_library && !starts_with(local->name, "__") &&
	       locals__encloses(n->locals, scope->function, n->scope);
}

static bool overlap(const struct binding *a, const struct binding *b)
{
	return !a->size || !b->size ||
	       (a->offset < b->offset + b->size && b->offset < a->offset + a->size);
}

/* As after p++. */
static bool has_same_parts(const struct binding *a, const struct binding *b)
{
	return a->in_memory == b->in_memory && a->sum.nr == b->sum.nr &&
	       sum__includes(&a->sum, &b->sum);
}

static bool is_in_scope(const struct naming *n, const struct local *local)
{
	return locals__encloses(n->locals, local->scope, n->scope);
}

static bool hides(const struct naming *n, const struct binding *other, const struct local *local)
{
	return other->local != local && !strcmp(other->local->name, local->name) &&
	       !scope_of(n, other->local)->is_library && is_in_scope(n, other->local) &&
	       (scope_of(n, other->local)->depth > scope_of(n, local)->depth ||
		!is_in_scope(n, local));
}

/* Whether the name has another value at the frame, or is that of an inner variable there. */
static bool has_other_meaning(const struct naming *n, const struct binding *binding)
{
	const struct bindings *now = slice__bindings(n->slice, n->locals, n->sliced->point);
	const struct local *local = binding->local;
	bool is_there = false, differs = false;

	bindings__for_each(other, now) {
		if (hides(n, other, local) && !sum__equals(&other->sum, &binding->sum))
			return true;
		if (other->local != local || !overlap(other, binding))
			continue;
		is_there |= has_same_parts(other, binding);
		differs |= !other->sum.is_lost && other->in_memory == binding->in_memory;
	}
	return differs && !is_there;
}

static size_t list_points(const struct naming *n, const struct sum *sum, u32 point,
			  u32 points[MAX_POINTS])
{
	size_t nr = 0;

	points[nr++] = n->sliced->point;
	if (point != n->sliced->point)
		points[nr++] = point;
	sum__for_each(part, sum) {
		u32 born = part->node->point + !part->node->is_join;

		if (part->node->point != NO_POINT && born < n->slice->flow.steps.nr &&
		    born != point && born != n->sliced->point)
			points[nr++] = born;
	}
	return nr;
}

static bool is_from_later_turn(const struct naming *n, const struct binding *binding)
{
	sum__for_each(part, &binding->sum) {
		if (slice__is_in_loop(n->slice, part->node, n->loop))
			return true;
	}
	return false;
}

/* The slice may have taken in the code of another function, which this one jumps to. */
static bool is_own_code(const struct naming *n, u32 point)
{
	return dwarf_haspc(&n->locals->scopes.at->die,
			   flow__effect(&n->slice->flow, point)->address) > 0;
}

static bool shares_a_part(const struct sum *a, const struct sum *b)
{
	struct sum wide = sum__widen(*b);

	sum__for_each(part, a) {
		if (sum__factor(b, part->node) || sum__factor(&wide, part->node))
			return true;
	}
	return false;
}

static bool may_stand_in(const struct naming *n, const struct binding *binding,
			 const struct sum *sum)
{
	bool is_static = binding->in_memory && !binding->sum.nr && !binding->sum.is_lost;

	return (is_static || shares_a_part(sum, &binding->sum)) && is_in_sight(n, binding->local) &&
	       !is_from_later_turn(n, binding) && !has_other_meaning(n, binding);
}

void naming__for_each_variable(struct naming *n, const struct sum *sum, u32 point,
			       binding_fn *found, void *arg)
{
	const struct bindings *now = slice__bindings(n->slice, n->locals, n->sliced->point);
	u32 points[MAX_POINTS];
	size_t nr = list_points(n, sum, point, points);

	for (size_t i = 0; i < nr; i++) {
		const struct bindings *then;

		if (i && !is_own_code(n, points[i]))
			continue;
		then = slice__bindings(n->slice, n->locals, points[i]);
		bindings__for_each(binding, then) {
			if (may_stand_in(n, binding, sum) && is_in_scope(n, binding->local))
				found(n, binding, arg);
		}
	}
	/* An optimiser moves instructions out of their blocks. */
	bindings__for_each(binding, now) {
		if (may_stand_in(n, binding, sum) && !is_in_scope(n, binding->local))
			found(n, binding, arg);
	}
}
