// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/value-walk.h"

#include "analysis/fault/bounds.h"
#include "code/slice/callee.h"
#include "code/slice/loads.h"
#include "runtimes/frames.h"

#define MAX_HOPS 32

struct optional value_walk__evaluate(const struct value_walk *t, const struct sum *sum)
{
	return sliced_frame__evaluate(t->sliced, sum, t->loop);
}

/* String functions round their argument down. */
static struct sum without_rounding(struct sum sum)
{
	sum__for_each(part, &sum) {
		struct sum rounded = sum__of(part->node);

		if (part->factor == 1 && part->node->kind == NODE_MASK &&
		    part->node->size == WORD_SIZE && ~part->node->mask < 2 * WIDEST_VECTOR)
			return sum__add(sum__add(sum, &rounded, -1), &part->node->operand, 1);
	}
	return sum;
}

/* Whether it has fewer bits than a pointer, as the place of a mismatch in strcmp() has. */
static bool is_narrow(const struct slice *slice, const struct node *node)
{
	const struct effect *effect;

	if (node->kind != NODE_OPAQUE || node->is_join)
		return node__is_narrow(node);
	effect = flow__effect(&slice->flow, node->point);
	return effect->to != NO_REG && effect->to == node->place.reg && effect->width &&
	       effect->width < WORD_SIZE;
}

struct node *value_walk__pointer_in(const struct value_walk *t, const struct sum *address)
{
	const struct slice *slice = t->sliced->slice;
	struct node *found = NULL;
	u64 largest = 0, nr = 0, nr_unknown = 0;

	if (sum__factor(address, slice->cfa) || sum__factor(address, slice->bias) ||
	    sum__factor(address, slice->thread) || space__vma_at(t->f->space, address->constant))
		return NULL;
	sum__for_each(part, address) {
		struct sum alone = sum__of(part->node);
		struct optional value;

		if (part->factor != 1 || (address->nr > 1 && is_narrow(slice, part->node)))
			continue;
		value = value_walk__evaluate(t, &alone);
		nr_unknown += !value.known;
		if (!nr++ || magnitude(value.value) > largest) {
			found = part->node;
			largest = magnitude(value.value);
		}
	}
	return nr == 1 || (!nr_unknown && largest >= NULL_REACH) ? found : NULL;
}

bool name__suits(const struct name *name, enum use use)
{
	int tag = type__tag(name->type), target = type__tag(type__target(name->type));

	if (name->is_object)
		return false;
	if (!tag)
		return true;
	if (use == USE_AS_NUMBER)
		return tag != DW_TAG_pointer_type;
	return tag == DW_TAG_pointer_type &&
	       (!target || (target == DW_TAG_subroutine_type) == (use == USE_AS_CODE));
}

/* Compilers do claim that an int is in a register which holds a whole pointer by now. */
static bool is_wide_enough(const struct name *name)
{
	const struct node *node = sum__node(&name->sum);

	return name->is_object || type__size(name->type) >= WORD_SIZE ||
	       (node && node__is_narrow(node));
}

char *names__pick_text(const struct names *names, enum use use)
{
	struct names suitable = {}, others = {};
	struct name agreed;

	names__for_each(name, names) {
		if (name__suits(name, use))
			names__add(&suitable, name);
		else if (is_wide_enough(name))
			names__add(&others, name);
	}
	if (!names__agree(suitable.nr ? &suitable : &others, &agreed))
		return NULL;
	if (agreed.is_object && agreed.text[0] == '*')
		return xstrdup(agreed.text + 1);
	return xasprintf("%s%s", agreed.is_object && !agreed.is_reference ? "&" : "", agreed.text);
}

/* The runtime's own variables say nothing to the program's author. */
bool value_walk__begin_naming(struct naming *naming, const struct value_walk *t)
{
	*naming = (struct naming){ t->sliced };
	if (frame__is_runtime(t->sliced->frame) || !naming__init(naming, t->sliced))
		return false;
	naming->loop = t->loop;
	return true;
}

void link__set_expression(struct link *link, const struct naming *naming, char *expression)
{
	free(link->expression);
	free(link->function);
	link->expression = expression;
	link->named_in = expression ? naming->sliced->frame : NULL;
	link->has_moved = false;
	link->null = NULL;
	link->function = expression ? naming__function(naming) : NULL;
}

static void name_value(struct link *link, const struct value_walk *t)
{
	struct naming naming __cleanup(naming__exit) = { t->sliced };
	struct buffer number __buffer = {};
	struct names names = {};
	char *text;

	if (t->is_doubtful || t->sliced->frame == link->named_in ||
	    (link->source && link->frame == t->sliced->frame) ||
	    !value_walk__begin_naming(&naming, t))
		return;
	if (t->use == USE_AS_NUMBER) {
		naming__put_number(&naming, &t->sum, t->point, &number);
		text = number.size && t->sum.nr ? buffer__take_string(&number) : NULL;
	} else {
		do {
			naming__value(&naming, &t->sum, t->point, &names);
		} while (!names.nr && !link->expression && naming__step_out(&naming));
		text = names__pick_text(&names, t->use);
	}
	if (!link->expression) {
		link__set_expression(link, &naming, text);
		link->null = names__word_for_null(&names, text);
	} else if (text) {
		/* A caller's name for it will do as its source, until a better one is found. */
		free(link->source);
		link->source = text;
		link->frame = t->sliced->frame;
	}
}

/* A compiler may place a variable where its value came from, which then goes by that name too. */
static bool is_only_own_name(const struct link *link, const struct names *names)
{
	names__for_each(name, names) {
		if (name->field || strcmp(name->text, link->expression ?: "") != 0)
			return false;
	}
	return true;
}

/* Replaces @names, if an inlined call hides the variable that a better one needs. */
static void name_hidden_source(struct link *link, struct naming *naming, struct node *node,
			       struct names *names)
{
	while (is_only_own_name(link, names) && naming__step_out(naming)) {
		struct names outer = {};

		naming__source(naming, node, &outer);
		if (is_only_own_name(link, &outer))
			continue;
		*names = outer;
		link->source_function = naming__function(naming);
	}
}

static void name_source(struct link *link, const struct value_walk *t, struct node *node)
{
	struct naming naming __cleanup(naming__exit) = { t->sliced };
	struct names names = {};

	if (!value_walk__begin_naming(&naming, t))
		return;
	/* For a list, this gives p->next, with the p of the turn before. */
	naming.loop = ROOT_BLOCK;
	naming.is_trusting = t->loop != ROOT_BLOCK;
	naming__source(&naming, node, &names);
	name_hidden_source(link, &naming, node, &names);
	link->source = names__pick_text(&names, t->use);
	names__for_each(name, &names) {
		if (!link->field && name->field && link->source &&
		    !strcmp(name->text, link->source))
			link->field = xstrdup(name->text + name->field);
	}
}

/* Whether no tail call has come between the frame and its caller. */
static bool is_called_by_name(const struct sliced_frame *callee)
{
	char *name __free = callee->is_called_directly ? NULL :
							 sliced_frame__callee_name(callee->caller);

	return callee->is_called_directly || (name && frame__is(callee->frame, name));
}

static bool go_to_caller(struct value_walk *t, int reg)
{
	struct sliced_frame *callee = t->sliced, *caller = sliced_frame__caller(callee);
	const struct arch *arch = t->f->arch;
	struct optional passed;

	if (!caller || !memchr(arch->arguments.at, reg, arch->arguments.nr))
		return false;
	t->may_have_called |= slice__may_call_between(callee->slice, NO_POINT, callee->point);
	t->may_have_stored |= slice__may_store(callee->slice, 0, callee->point, NULL, 0);
	t->sliced = caller;
	t->point = caller->point;
	t->loop = ROOT_BLOCK;
	t->sum = slice__register(caller->slice, caller->point, reg);
	passed = value_walk__evaluate(t, &t->sum);
	if (passed.known && t->value.known && !callee->is_called_directly &&
	    passed.value != t->value.value)
		return false;
	/* The C library's aliases and wrappers leave their arguments in place. */
	t->is_doubtful = !is_called_by_name(callee) && !(passed.known && t->value.known) &&
			 !frame__is_runtime(callee->frame);
	if (t->value.known && t->use != USE_AS_NUMBER)
		sliced_frame__learn(caller, t->sum, t->value.value);
	return !t->is_doubtful;
}

static bool go_to_option(struct value_walk *t, struct node *choice)
{
	t->list = sliced_frame__choose(t->sliced, choice, t->value, t->loop);
	if (!t->list.option)
		return false;
	t->sum = t->list.option->sum;
	t->point = t->list.option->point;
	t->loop = t->loop ?: t->list.option->loop;
	return true;
}

/* No store of the function's own explains a variable that a neighbour's text has run into. */
static bool is_overrun(const struct value_walk *t, const struct node *load)
{
	struct optional slot = value_walk__evaluate(t, &load->operand);

	return t->use != USE_AS_NUMBER && slot.known &&
	       facts__text_before(t->f, slot.value + 1, WORD_SIZE + 1) > WORD_SIZE &&
	       !vma__is_accessible(
		       space__vma_at(t->f->space, memory__word(t->f->memory, slot.value)));
}

static bool go_to_store(struct value_walk *t, struct node *load)
{
	bool is_sure = false;
	struct sum stored = slice__stored(t->sliced->slice, load, &is_sure);
	struct optional value = value_walk__evaluate(t, &stored);
	bool is_opaque = sum__node(&stored) && sum__node(&stored)->kind == NODE_OPAQUE;
	bool is_confirmed = value.known && t->value.known && value.value == t->value.value;

	if (!stored.nr || is_opaque || !(is_confirmed || (is_sure && !is_overrun(t, load))))
		return false;
	t->sum = stored;
	t->point = load->point;
	return true;
}

/* Steps back over what only passes the value on. Returns false if @node does more. */
static bool go_back(struct link *link, struct value_walk *t, struct node *node)
{
	switch (node->kind) {
	case NODE_ENTRY:
		if (link->nr_handovers < MAX_HANDOVERS)
			link->handovers[link->nr_handovers++] =
				(struct handover){ t->sliced->frame, node->place.reg };
		return go_to_caller(t, node->place.reg);
	case NODE_CHOICE:
		return go_to_option(t, node);
	case NODE_LOAD:
		return go_to_store(t, node);
	case NODE_NARROW:
		t->sum = node->operand;
		return t->use == USE_AS_NUMBER;
	default:
		return false;
	}
}

static void locate_load(struct link *link, const struct value_walk *t, const struct node *load,
			struct node *base)
{
	struct optional now = {};
	struct sum alone = sum__of(base);
	u64 mask = load->size < WORD_SIZE ? (1ULL << 8 * load->size) - 1 : ~0ULL;

	if (t->list.element.known) {
		link->base = t->list.element;
		link->address = known_value(link->base.value + load->operand.constant);
	} else {
		link->base = base ? value_walk__evaluate(t, &alone) : (struct optional){};
		link->address = value_walk__evaluate(t, &load->operand);
	}
	if (link->address.known)
		now = sliced_frame__reload(t->sliced, load, link->address.value);
	link->is_confirmed = now.known && t->value.known && !((now.value ^ t->value.value) & mask);
	link->is_changed = now.known && t->value.known && !link->is_confirmed;
	link->address.known &= !link->is_changed;
	link->displacement = base && sum__base(&load->operand) ? load->operand.constant : 0;
	if (link->address.known && link->base.known)
		link->displacement = (s64)(link->address.value - link->base.value);
	link->symbol = slice__variable_of(t->sliced->slice, load);
	link->is_thread_local = slice__is_thread_local(t->sliced->slice, load);
	link->stack_floor = slice__floor(t->sliced->slice, load->point, t->sliced->point,
					 t->sliced->frame->sp);
}

/* Fills in @link, and moves on to the pointer that it was read through, if there is one. */
static bool follow_load(struct link *link, struct value_walk *t, struct node *load)
{
	struct node *base = value_walk__pointer_in(t, &load->operand);
	struct chosen list = t->list;

	link->kind = LINK_LOADED;
	link->may_have_called = t->may_have_called ||
				slice__may_call_between(t->sliced->slice, load->point,
							t->sliced->point);
	locate_load(link, t, load, base);
	if (!link->is_changed) {
		name_source(link, t, load);
		link__find_bounds(link, t, load);
	}
	t->use = USE_AS_DATA;
	t->value = link->base;
	t->list = (struct chosen){};
	t->sum = list.first ? list.first->sum : sum__of(base);
	t->point = list.first ? list.first->point : load->point;
	t->loop = list.first ? list.first->loop : t->loop;
	return base && (list.first || !list.element.known);
}

struct node *value_walk__go_to_pointer(struct link *link, struct value_walk *t)
{
	struct sum sum = without_rounding(t->sum);
	struct node *node = t->use == USE_AS_DATA ? value_walk__pointer_in(t, &sum) :
						    sum__node(&sum);
	struct sum alone = sum__of(node);

	if (!node || sum__equals(&alone, &t->sum))
		return node;
	t->value = t->value.known && sum__base(&t->sum) == node ?
			   known_value(t->value.value - sum.constant) :
			   value_walk__evaluate(t, &alone);
	t->sum = alone;
	/* What was passed was a field's address, and null is what it was taken from. */
	if (link->expression && !(t->value.known && !t->value.value && link->value.value))
		return NULL;
	link__set_expression(link, NULL, NULL);
	free(link->source);
	link->source = NULL;
	link->value = t->value;
	name_value(link, t);
	return node;
}

bool value_walk__follow(struct link *link, struct value_walk *t)
{
	const struct flow *flow;
	struct node *node;
	int hops = 0;

	link->value = t->value;
	do {
		name_value(link, t);
		link__note_element(link, t);
		node = value_walk__go_to_pointer(link, t);
		if (!node || hops++ == MAX_HOPS)
			return false;
	} while (go_back(link, t, node));
	if (node->kind != NODE_LOAD && node->kind != NODE_RESULT)
		return false;
	free(link->source);
	link->source = NULL;
	link->frame = t->sliced->frame;
	if (node->kind == NODE_LOAD)
		return follow_load(link, t, node);
	flow = &t->sliced->slice->flow;
	link->kind = LINK_RETURNED;
	link->callee = flow__callee_name(flow, flow__effect(flow, node->point));
	name_source(link, t, node);
	return false;
}
