// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/stores.h"

#include "analysis/fault/storage.h"
#include "base/text.h"
#include "code/slice/sliced-frame.h"
#include "code/slice/slots.h"
#include "runtimes/frames.h"
#include "runtimes/glibc.h"

#define MAX_DEPTH 8

/* The frame whose return address has been replaced is the last, so only its code tells. Or 0. */
static u64 end_of_frame(const struct writer_stack *w, const struct frame *frame)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) = NULL;
	struct optional end = {};
	struct sum cfa;

	if (frame != vec__last(&w->stack->frames))
		return frame[1].found_by == FOUND_BY_CFI ||
				       frame[1].found_by == FOUND_BY_TAIL_CALL ?
			       frame[1].sp :
			       0;
	m = sliced_frame__new(w->view, w->stack, frame);
	if (m) {
		cfa = sum__of(m->slice->cfa);
		end = sliced_frame__evaluate(m, &cfa, ROOT_BLOCK);
	}
	return end.known ? end.value : 0;
}

const struct frame *writer_stack__frame_at(const struct writer_stack *w, u64 address)
{
	u64 red_zone = w->view->snapshot->host.arch->red_zone;

	vec__for_each(frame, &w->stack->frames) {
		if (address >= frame->sp - (frame->after_call ? 0 : red_zone) &&
		    address < end_of_frame(w, frame))
			return frame;
	}
	return NULL;
}

/* Variables of different scopes may share their bytes, so this is the widest. */
static struct extent local_at(const struct writer_stack *w, const struct frame *frame, u64 address)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) = sliced_frame__new(w->view,
										   w->stack, frame);
	u64 end = end_of_frame(w, frame);
	struct extent found = {};

	for (size_t i = 0; m && i < m->slice->homes.nr; i++) {
		const struct slot_range *home = &m->slice->homes.at[i];
		struct extent its = { end + home->start, home->end - home->start, NULL, frame };

		if (address - its.start < its.size && its.size > found.size)
			found = its;
	}
	return found;
}

struct extent writer_stack__extent_at(const struct writer_stack *w, u64 address)
{
	const struct frame *frame = writer_stack__frame_at(w, address);
	struct image_symbol symbol;
	struct placed_image placed;

	if (frame)
		return local_at(w, frame, address);
	if (vma__allows(space__vma_at(w->view->space, address), MAPPING_WRITE) &&
	    storage__module_at(w->view, address, &placed) &&
	    image__symbol(placed.image, address - placed.bias, &symbol) &&
	    symbol.offset < symbol.size)
		return (struct extent){ address - symbol.offset, symbol.size, symbol.name };
	return (struct extent){};
}

/* What lies at the bottom of a frame may be the arguments of a call, or come from alloca(). */
bool writer_stack__is_private(const struct writer_stack *w, const struct frame *frame, u64 address)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) = sliced_frame__new(w->view,
										   w->stack, frame);
	struct place slot = { NO_REG, (s32)(address - end_of_frame(w, frame)), WORD_SIZE };

	if (slot.offset == -(s32)w->view->snapshot->host.arch->call_push)
		return true;
	if (!m || m->slice->flow.steps.at[m->point].sp == NO_OFFSET ||
	    slice__is_exposed(m->slice, slot))
		return false;
	/* Such arguments are written and never read back. */
	for (u32 at = 0; at < m->slice->flow.steps.nr; at++) {
		const struct effect *effect = flow__effect(&m->slice->flow, at);

		if (effect->in_memory && effect->kind != EFFECT_STORE &&
		    slice__slot_of(m->slice, at) == slot.offset)
			return true;
	}
	return false;
}

static bool is_own_variable(const struct slice *slice, const struct node *node)
{
	return node && slice__loads_slot(slice, node) && node->size == WORD_SIZE &&
	       !slice__is_exposed(slice,
				  (struct place){ NO_REG, (s32)node->operand.constant, WORD_SIZE });
}

/* Whether the option is @choice plus something. Without optimisation, that goes by its variable. */
static bool is_step(struct slice *slice, const struct option *option, const struct node *choice)
{
	bool is_sure;

	sum__for_each(part, &option->sum) {
		struct sum value = is_own_variable(slice, part->node) ?
					   slice__stored(slice, part->node, &is_sure) :
					   sum__of(part->node);

		if (part->factor == 1 && sum__base(&value) == choice)
			return true;
	}
	return false;
}

/* What a loop's pointer or index began as, or what was put in a variable; else it is lost. */
static struct sum first_value(struct slice *slice, struct node *node)
{
	struct sum first = { .is_lost = true };
	const struct options *options;
	size_t nr_starts = 0;
	bool is_sure;

	if (is_own_variable(slice, node))
		return slice__stored(slice, node, &is_sure);
	if (node->kind != NODE_CHOICE)
		return first;
	options = slice__options(slice, node);
	for (const struct option *at = options->at; at < options->at + options->nr; at++) {
		if (at->loop == ROOT_BLOCK) {
			first = at->sum;
			nr_starts++;
		} else if (!is_step(slice, at, node)) {
			return (struct sum){ .is_lost = true };
		}
	}
	return nr_starts == 1 ? first : (struct sum){ .is_lost = true };
}

/* A compiler may keep only another array's pointer, and the distance. This cancels that out. */
static struct sum at_start(struct slice *slice, struct sum sum, struct target *target)
{
	for (u32 i = 0, depth = 0; i < sum.nr && depth < MAX_DEPTH && !sum.is_lost; i++) {
		struct part part = sum.parts[i];
		struct sum first = first_value(slice, part.node), alone = sum__of(part.node);

		if (first.is_lost)
			continue;
		target->moves_on |= part.node->kind == NODE_CHOICE;
		sum = sum__add(sum__add(sum, &alone, -part.factor), &first, part.factor);
		depth++;
		i = -1;
	}
	return sum;
}

static void trace(const struct writer_stack *w, struct sliced_frame *m, struct sum sum,
		  struct target *target, int depth);

static void point_at(const struct writer_stack *w, struct optional pointer, struct target *target)
{
	if (!pointer.known)
		return;
	target->pointer = pointer.value;
	target->extent = writer_stack__extent_at(w, pointer.value);
}

static void trace_part(const struct writer_stack *w, struct sliced_frame *m, struct node *node,
		       s64 constant, struct target *target, int depth)
{
	struct slice *slice = m->slice;
	struct sum sum = sum__of(node);
	struct sliced_frame *caller = node->kind == NODE_ENTRY ? sliced_frame__caller(m) : NULL;

	if (caller && m->is_called_directly)
		trace(w, caller, slice__register(caller->slice, caller->point, node->place.reg),
		      target, depth + 1);
	if (node == slice->cfa || node == slice->bias)
		sum.constant = constant;
	if (!target->extent.size && node->kind != NODE_CHOICE && node->kind != NODE_OPAQUE)
		point_at(w, sliced_frame__evaluate(m, &sum, ROOT_BLOCK), target);
}

/* Just one of the parts must lead to a variable. */
static void trace(const struct writer_stack *w, struct sliced_frame *m, struct sum sum,
		  struct target *target, int depth)
{
	struct target found = {};
	size_t nr_found = 0;

	sum = at_start(m->slice, sum, target);
	if (sum.is_lost || depth == MAX_DEPTH)
		return;
	if (m->slice->is_fixed) {
		point_at(w, known_value(sum.constant), &found);
		nr_found = found.extent.size != 0;
	}
	target->moves_on |= sum.nr + nr_found > 1;
	sum__for_each(part, &sum) {
		struct target its = {};

		if (part->factor == -1 && !node__is_narrow(part->node))
			return;
		if (part->factor == 1 && !node__is_narrow(part->node))
			trace_part(w, m, part->node, sum.constant, &its, depth);
		if (its.extent.size) {
			found = its;
			nr_found++;
		}
	}
	if (nr_found != 1)
		return;
	target->extent = found.extent;
	target->pointer = found.pointer;
	target->moves_on |= found.moves_on;
}

static bool is_frame_or_global(const struct slice *slice, const struct sum *sum)
{
	const struct node *base = sum__base(sum);

	return !sum->is_lost && (!sum->nr || base == slice->cfa || base == slice->bias);
}

/* Unlike stack__place(), this takes a tail call. */
static const struct frame *first_outside_libc(const struct stack *stack)
{
	vec__for_each(frame, &stack->frames) {
		if (!frame__is_runtime(frame))
			return frame;
	}
	return stack->frames.at;
}

static bool is_in_loop(const struct flow *flow, u32 point)
{
	u32 block = flow->steps.at[point].block;

	for (u32 last = ROOT_BLOCK + 1; last < flow->blocks.nr; last++) {
		vec__for_each(head, &flow->blocks.at[last].to) {
			if (flow__dominates(flow, *head, block) &&
			    flow__dominates(flow, block, last))
				return true;
		}
	}
	return false;
}

struct target writer_stack__target(const struct writer_stack *w, u64 written)
{
	const struct frame *frame = first_outside_libc(w->stack);
	struct sliced_frame *m __cleanup(sliced_frame__delete) = sliced_frame__new(w->view,
										   w->stack, frame);
	const struct effect *effect = m ? flow__effect(&m->slice->flow, m->point) : NULL;
	struct target target = {};
	char *callee __free = NULL;
	struct sum sum;

	if (effect && frame != w->stack->frames.at) {
		int nr = libc__written_argument(callee = sliced_frame__callee_name(m));

		target.moves_on = target.is_of_libc = nr >= 0;
		target.may_copy_whole = contains_any(callee ?: "",
						     LIST("mem", "bcopy", "read", "recv"));
		if (nr >= 0)
			trace(w, m,
			      slice__register(m->slice, m->point,
					      m->slice->flow.arch->arguments.at[nr]),
			      &target, 0);
	} else if (effect && effect->kind == EFFECT_STORE && w->is_at_store) {
		sum = slice__sum(m->slice, m->point);
		trace(w, m, sum, &target, 0);
		target.is_in_loop = is_in_loop(&m->slice->flow, m->point);
		target.is_bytewise = target.is_in_loop && effect->size == 1;
		/* An instruction that repeats itself gets well past its first address. */
		target.is_fixed = is_frame_or_global(m->slice, &sum) &&
				  (!target.pointer ||
				   written < target.pointer + max(effect->size, WORD_SIZE));
		target.moves_on |= is_frame_or_global(m->slice, &sum) && !target.is_fixed;
	}
	return target;
}
