// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/provenance.h"

#include "analysis/fault/first-address.h"
#include "analysis/fault/value-walk.h"
#include "runtimes/frames.h"

#define LENGTH_ARGUMENT 2
#define DISPATCH_SEARCH 5UL /* frames */

static bool is_null(const struct value_walk *t, const struct name *name)
{
	struct optional value = value_walk__evaluate(t, &name->sum);

	return value.known && !value.value;
}

/* How well a base explains the faulting access. It gets one more if that then has a name. */
enum { RATED_UNSUITABLE, RATED_POSSIBLE, RATED_NULL = 3 };

/* Adds the names for the access to @accessed. */
static int rate_base(struct naming *naming, const struct value_walk *t, const struct name *base,
		     struct names *accessed)
{
	struct access access = { WANT_ANYTHING };

	if (!base->is_object && !name__suits(base, USE_AS_DATA))
		return RATED_UNSUITABLE;
	/* A vector may take in several fields at once. */
	if (t->f->operand->size <= WORD_SIZE)
		naming__access(naming, base, sum__add(t->sum, &base->sum, -1), t->point, access,
			       accessed);
	return (is_null(t, base) ? RATED_NULL : RATED_POSSIBLE) + (accessed->nr != 0);
}

static void describe_access(struct provenance *p, const struct value_walk *t,
			    const struct name *base, const struct names *names)
{
	struct name agreed;

	if (!names__agree(names, &agreed))
		return;
	if (agreed.field && agreed.field < strlen(agreed.text) && !agreed.is_library &&
	    !strchr(agreed.text + min(strlen(base->text), agreed.field), '('))
		p->field = xstrdup(agreed.text + agreed.field);
	if (agreed.index.nr || agreed.index.is_lost)
		p->element = xstrdup(agreed.text);
	if (agreed.index.nr)
		p->index = value_walk__evaluate(t, &agreed.index);
}

/* The pointers that the faulting address may rest on, as one function names them. */
struct candidates {
	struct names all, best, accessed; /* the last is what is then accessed */
	int rating; /* of the best */
};

static void find_candidates(struct candidates *c, struct naming *naming, const struct value_walk *t)
{
	*c = (struct candidates){ .rating = RATED_POSSIBLE };
	naming__bases(naming, &t->sum, t->point, &c->all);
	names__for_each(base, &c->all) {
		struct names its = {};
		int rating = rate_base(naming, t, base, &its);

		if (rating > c->rating || (rating == c->rating && !c->best.nr)) {
			c->best.nr = 0;
			c->rating = rating;
			c->accessed = its;
		}
		if (rating == c->rating &&
		    (!c->best.nr || sum__equals(&base->sum, &c->best.at->sum)))
			names__add(&c->best, base);
	}
}

/* In a member's inlined method, "this" is the null pointer plus an offset, and hides that. */
static void look_further_out(struct candidates *c, struct naming *naming,
			     const struct value_walk *t)
{
	struct naming outer = *naming;
	struct candidates its;

	while (c->rating < RATED_NULL && (!c->best.nr || t->value.value < NULL_REACH) &&
	       naming__step_out(&outer)) {
		find_candidates(&its, &outer, t);
		if (its.best.nr && (!c->best.nr || its.rating >= RATED_NULL)) {
			*c = its;
			naming->scope = outer.scope;
		}
	}
}

/* With types, the pointer can be told from what was added to it. */
static void find_named_pointer(struct provenance *p, struct value_walk *t)
{
	struct naming naming __cleanup(naming__exit) = { t->sliced };
	struct candidates c;
	struct names *best = &c.best;

	if (!value_walk__begin_naming(&naming, t))
		return;
	find_candidates(&c, &naming, t);
	look_further_out(&c, &naming, t);
	if (!best->nr)
		return;
	if (best->nr == 1 || !best->at->union_end)
		describe_access(p, t, best->at, &c.accessed);
	t->sum = best->at->sum;
	t->value = value_walk__evaluate(t, &t->sum);
	best->nr = best->at->union_end ? best->nr : 1;
	if (!best->at->is_object || value_walk__pointer_in(t, &t->sum))
		link__set_expression(p->links, &naming, names__pick_text(best, USE_AS_DATA));
	p->links->null = names__word_for_null(best, p->links->expression);
	names__for_each(base, &c.all)
		p->links->has_moved |= !strcmp(base->text, best->at->text) &&
				       !sum__equals(&base->sum, &t->sum);
}

static struct sum address_of_operand(const struct value_walk *t)
{
	const struct operand *operand = t->f->operand;
	struct slice *slice = t->sliced->slice;
	const struct effect *first = flow__effect(&slice->flow, t->point);
	bool widens_index = !first->length && !first->in_memory;
	struct sum index = widens_index ? slice__register(slice, t->point + 1, first->to) :
					  slice__register(slice, t->point, operand->index);

	return sum__plus(sum__add(slice__register(slice, t->point, operand->base), &index,
				  max(operand->scale, 1)),
			 operand->displacement);
}

/* A copy may begin at its far end, where null plus the length looks like the length plus null. */
static void prefer_null_destination(struct value_walk *t)
{
	const struct facts *f = t->f;
	int reg = facts__copy_destination(f);
	struct sum destination;

	if (reg == NO_REG || f->signal->regs.value[reg])
		return;
	destination = slice__register(t->sliced->slice, t->point, reg);
	if (!destination.nr || !sum__includes(&t->sum, &destination))
		return;
	t->sum = destination;
	t->value = known_value(0);
}

static bool is_copy(const char *function)
{
	return libc__length_argument(function) == LENGTH_ARGUMENT &&
	       !libc__written_argument(function);
}

/* Null and a short length are both small, so only the call tells which is the pointer. */
static void leave_out_length(struct value_walk *t)
{
	struct slice *slice = t->sliced->slice;
	struct sum length = slice__at_entry(slice, t->point,
					    t->f->arch->arguments.at[LENGTH_ARGUMENT]);
	struct sum rest = sum__add(t->sum, &length, -1);
	const struct sliced_frame *caller;
	char *callee __free = NULL;
	struct optional pointer;

	if (!frame__is_runtime(t->sliced->frame) || !sum__base(&rest))
		return;
	caller = sliced_frame__caller(t->sliced);
	callee = caller ? sliced_frame__callee_name(caller) : NULL;
	rest.constant = 0;
	pointer = value_walk__evaluate(t, &rest);
	if (!is_copy(callee) || !pointer.known || pointer.value)
		return;
	t->sum = rest;
	t->value = pointer;
}

static bool begin_at_operand(struct provenance *p, struct value_walk *t)
{
	const struct operand *operand = t->f->operand;
	struct sum first;

	if (operand->base == NO_REG && operand->index == NO_REG)
		return false;
	t->sum = address_of_operand(t);
	first = slice__first_turn(t->sliced->slice, t->sum, &(u64){ 0 });
	t->value = known_value(operand->address);
	sliced_frame__learn(t->sliced, t->sum, operand->address);
	p->is_thread_local = sum__factor(&t->sum, t->sliced->slice->thread) == 1;
	if (!frame__is_runtime(t->sliced->frame))
		p->first_address = value_walk__evaluate(t, &first);
	prefer_null_destination(t);
	leave_out_length(t);
	find_named_pointer(p, t);
	if (p->links->expression)
		return true;
	p->links->value = t->value;
	return value_walk__go_to_pointer(p->links, t);
}

static bool begin_at_source(struct value_walk *t, enum use use, struct optional value)
{
	const struct effect *effect = flow__effect(&t->sliced->slice->flow, t->point);

	if (use == USE_AS_NUMBER ?
		    effect->kind != EFFECT_DIVIDE :
		    (effect->kind != EFFECT_CALL && effect->kind != EFFECT_JUMP) || effect->target)
		return false;
	t->use = use;
	t->value = value;
	t->sum = slice__operand(t->sliced->slice, t->point);
	if (value.known && use == USE_AS_CODE)
		sliced_frame__learn(t->sliced, t->sum, value.value);
	return true;
}

static bool begin(struct provenance *p, struct value_walk *t)
{
	const struct facts *f = t->f;
	struct optional divisor;

	if (f->access == MAPPING_EXEC) {
		struct sum target = slice__operand(t->sliced->slice, t->point);
		struct optional its = value_walk__evaluate(t, &target);

		return (!its.known || its.value == f->address) &&
		       begin_at_source(t, USE_AS_CODE, known_value(f->address));
	}
	if (f->operand)
		return begin_at_operand(p, t);
	divisor.known = facts__source_value(f, &divisor.value);
	return begin_at_source(t, USE_AS_NUMBER, divisor);
}

/* By the name that the program used: strlen, and not __strlen_avx2. */
static void find_receiver(struct provenance *p, const struct sliced_frame *first)
{
	for (const struct sliced_frame *m = first->caller; m; m = m->caller) {
		if (m->frame == p->links->named_in)
			p->passed_to = sliced_frame__callee_name(m) ?: frame__label(m->frame - 1);
	}
}

static void name_length(struct provenance *p, const struct facts *f)
{
	const struct frame *caller = stack__place(f->stack);
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		caller->after_call ? sliced_frame__new(&f->view, f->stack, caller) : NULL;
	struct buffer text __buffer = {};
	char *callee __free = NULL;
	struct naming naming;
	struct sum length;

	if (!m)
		return;
	callee = sliced_frame__callee_name(m);
	length = slice__register(m->slice, m->point, f->arch->arguments.at[LENGTH_ARGUMENT]);
	if (naming__init(&naming, m) && is_copy(callee) && length.nr)
		naming__put_number(&naming, &length, m->point, &text);
	naming__exit(&naming);
	p->length = text.size ? buffer__take_string(&text) : NULL;
}

/* The field was one of a member, and the bad value has turned out to be the object around that. */
static void forget_field(struct provenance *p)
{
	free(p->field);
	p->field = NULL;
}

static void link__exit(struct link *link)
{
	free(link->expression);
	free(link->function);
	free(link->source);
	free(link->source_function);
	free(link->callee);
	free(link->field);
	free(link->symbol);
	layout__exit(&link->holder);
	*link = (struct link){};
}

/* A call through a word beyond a table's end may well arrive in some function, and fail there. */
static void find_dispatch(struct link *link, const struct facts *f, const struct frame *frame)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		frame->after_call && !frame__is_plumbing(frame) ?
			sliced_frame__new(&f->view, f->stack, frame) :
			NULL;
	struct value_walk t = { f, m, .point = m ? m->point : 0, .may_have_called = true };

	if (m && begin_at_source(&t, USE_AS_CODE, (struct optional){}))
		value_walk__follow(link, &t);
	if (!link->stride)
		link__exit(link);
}

static bool has_bad_value(const struct facts *f)
{
	if (f->access == MAPPING_EXEC)
		return f->arrival == ARRIVED_BY_CALL;
	return f->operand || f->signal->trap.kind == TRAP_DIVIDE;
}

void provenance__trace(struct provenance *p, const struct facts *f)
{
	struct sliced_frame *sliced __cleanup(sliced_frame__delete) = NULL;
	const struct frame *frame = f->stack->frames.at;
	bool has_arrived = f->access == MAPPING_EXEC && f->address == f->ip;
	struct value_walk t = { f };
	struct optional first;

	*p = (struct provenance){};
	if ((f->snapshot->process.flags & PROCESS_COMPAT) || f->code_differs || !has_bad_value(f) ||
	    (has_arrived && f->stack->frames.nr < 2))
		return;
	if (f->in_copy)
		name_length(p, f);
	if (f->access == MAPPING_WRITE)
		p->first_address = facts__destination(f);
	sliced = sliced_frame__new(&f->view, f->stack, frame + has_arrived);
	if (!sliced)
		return;
	t.sliced = sliced;
	t.point = sliced->point;
	if (!begin(p, &t))
		return;
	first = t.value;
	while (value_walk__follow(&p->links[p->nr_links++], &t) && p->nr_links < MAX_LINKS)
		continue;
	if (first.known && p->links->value.known && first.value != p->links->value.value)
		forget_field(p);
	find_receiver(p, sliced);
	for (size_t i = 1; i < min(f->stack->frames.nr, DISPATCH_SEARCH) && !p->dispatch.kind; i++)
		find_dispatch(&p->dispatch, f, frame + i);
}

void provenance__exit(struct provenance *p)
{
	for (struct link *link = p->links; link < p->links + MAX_LINKS; link++)
		link__exit(link);
	link__exit(&p->dispatch);
	free(p->field);
	free(p->length);
	free(p->passed_to);
	free(p->element);
	*p = (struct provenance){};
}
