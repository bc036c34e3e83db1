// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/sliced-frame.h"

#include "code/slice/callee.h"
#include "code/slice/slots.h"
#include "runtimes/frames.h"

#define MAX_DEPTH      12
#define MAX_WORK       400
#define MAX_LIST_STEPS 256
#define MAX_STATEMENT  16
/* Many things are null, or small. A larger value is hardly in two places by chance. */
#define DISTINCTIVE (64 * KiB)

static const struct optional unknown;

/* What each register and private slot has at a point. */
struct contents {
	size_t nr;
	struct content {
		struct place place;
		struct sum sum;
	} at[MAX_EQUATIONS - 1];
};

static void add_content(struct contents *contents, struct slice *slice, u32 point,
			struct place place)
{
	struct content content = { place, slice__value(slice, point, place) };

	if (content.sum.nr && contents->nr < ARRAY_SIZE(contents->at))
		contents->at[contents->nr++] = content;
}

static const struct contents *contents_at(struct slice *slice, u32 point)
{
	const struct contents *known = slice__note(slice, NOTE_CONTENTS, point);
	struct contents *found __free = NULL;

	if (known)
		return known;
	found = xzalloc(sizeof(*found));
	register_list__for_each(reg, &slice->flow.arch->general)
		add_content(found, slice, point, (struct place){ *reg });
	vec__for_each(slot, &slice->slots)
		add_content(found, slice, point, *slot);
	return slice__add_note(slice, NOTE_CONTENTS, point, found,
			       offsetof(struct contents, at) + found->nr * sizeof(struct content));
}

static void list_equations(struct sliced_frame *m)
{
	const struct contents *contents = contents_at(m->slice, m->point);
	const struct registers *regs = &m->frame->regs;
	const struct arch *arch = m->slice->flow.arch;
	/* A call to where there is no code has changed no register. */
	bool is_intact = !m->frame->after_call ||
			 (m->frame == m->stack->frames.at + 1 &&
			  !view__is_code(m->view, m->stack->frames.at->ip));
	u64 usable = is_intact ? ~0ULL : arch->preserved | 1ULL << arch->sp;
	struct optional cfa = unknown;

	for (const struct content *h = contents->at; h < contents->at + contents->nr; h++) {
		int reg = h->place.reg;
		u64 value;

		if (registers__has(regs, reg) && (usable >> reg & 1))
			value = regs->value[reg];
		else if (reg != NO_REG || !cfa.known ||
			 !memory__read_word(&m->view->space->memory, cfa.value + h->place.offset,
					    &value))
			continue;
		if (reg != NO_REG && sum__base(&h->sum) == m->slice->cfa)
			cfa = known_value(value - h->sum.constant);
		m->equations[m->nr_equations++] = (struct equation){ &h->sum, value };
	}
}

struct sliced_frame *sliced_frame__new(const struct view *view, const struct stack *stack,
				       const struct frame *frame)
{
	const struct effect *effect;
	struct placed_image placed;
	struct slice *slice;
	struct sliced_frame *m;
	u32 point;

	if (!symbols__place(view->symbols, frame->module, &placed))
		return NULL;
	slice = slice__find(view->snapshot->host.arch, placed.image,
			    frame->offset - frame->after_call, &point);
	effect = slice ? flow__effect(&slice->flow, point) : NULL;
	/* The decoder may have lost step, as on data among the code. */
	if (!effect ||
	    effect->address + (frame->after_call ? effect->length : 0) != frame->offset ||
	    (frame->after_call && effect->kind != EFFECT_CALL))
		return NULL;
	m = xzalloc(sizeof(*m));
	*m = (struct sliced_frame){ view, stack, frame, placed, slice, point };
	list_equations(m);
	return m;
}

void sliced_frame__delete(struct sliced_frame **sliced)
{
	if (*sliced)
		sliced_frame__delete(&(*sliced)->caller);
	free(*sliced);
	*sliced = NULL;
}

static bool is_entry(const struct flow *flow, u64 address)
{
	u32 point = flow__point_at(flow, address);

	return point != NO_POINT && flow->blocks.at[flow->steps.at[point].block].is_entry;
}

/* Whether the function at @address jumps straight to @m's, and moves none of its arguments. */
static bool only_forwards(const struct sliced_frame *m, u64 address)
{
	const struct arch *arch = m->slice->flow.arch;
	u32 first, last;
	struct slice *slice = slice__find(arch, m->placed.image, address, &first);
	const struct effect *jump;

	if (!slice)
		return false;
	last = slice->flow.blocks.at[slice->flow.steps.at[first].block].end - 1;
	jump = flow__effect(&slice->flow, last);
	register_list__for_each(reg, &arch->arguments) {
		struct sum passed = slice__register(slice, last, *reg);

		sum__for_each(part, &passed) {
			if (part->node->kind == NODE_ENTRY && part->node->place.reg != *reg)
				return false;
		}
	}
	return jump->kind == EFFECT_JUMP && is_entry(&m->slice->flow, jump->target);
}

struct sliced_frame *sliced_frame__caller(struct sliced_frame *m)
{
	const struct frame *next = m->frame + 1;
	const struct effect *call;

	if (m->has_sought_caller)
		return m->caller;
	m->has_sought_caller = true;
	if (m->frame == vec__last(&m->stack->frames) || !next->after_call ||
	    next->found_by != FOUND_BY_CFI)
		return NULL;
	m->caller = sliced_frame__new(m->view, m->stack, next);
	call = m->caller ? flow__effect(&m->caller->slice->flow, m->caller->point) : NULL;
	if (!call || !call->target)
		return m->caller;
	m->is_called_directly = next->module == m->frame->module &&
				is_entry(&m->slice->flow, call->target);
	/* As atoi() calls strtol(), which adds the locale. */
	if (next->module == m->frame->module && frame__is_runtime(m->frame) &&
	    (m->is_called_directly || only_forwards(m, call->target)))
		return m->caller;
	/* A function between the two has left by a tail call, and may have passed on anything. */
	if (!m->is_called_directly &&
	    !image__stub_slot(m->caller->placed.image, m->slice->flow.arch, call->target))
		sliced_frame__delete(&m->caller);
	return m->caller;
}

char *sliced_frame__callee_name(const struct sliced_frame *m)
{
	return flow__callee_name(&m->slice->flow, flow__effect(&m->slice->flow, m->point));
}

void sliced_frame__learn(struct sliced_frame *m, struct sum sum, u64 value)
{
	if (m->learned.nr || !sum.nr)
		return;
	m->learned = sum;
	/* It comes first, as the one thing that the CPU itself has vouched for. */
	m->equations[m->nr_equations++] = m->equations[0];
	m->equations[0] = (struct equation){ &m->learned, value };
}

static struct optional value_of(struct sliced_frame *m, struct node *node, u32 loop, int depth);

/* Without the part @left_out. */
static struct optional add_up(struct sliced_frame *m, const struct sum *sum,
			      const struct node *left_out, u32 loop, int depth)
{
	u64 total = sum->constant;

	sum__for_each(part, sum) {
		struct optional value = part->node == left_out ?
						known_value(0) :
						value_of(m, part->node, loop, depth + 1);

		if (!value.known)
			return unknown;
		total += value.value * part->factor;
	}
	return (struct optional){ total, !sum->is_lost };
}

/* From a register or a slot that has it, or has a sum whose other parts are known. */
static struct optional solve(struct sliced_frame *m, const struct node *node, int depth)
{
	for (u32 nr = 1; nr <= MAX_PARTS; nr++) {
		for (struct equation *e = m->equations; e < m->equations + m->nr_equations; e++) {
			s64 factor = e->sum->nr == nr && !e->is_in_use ? sum__factor(e->sum, node) :
									 0;
			struct optional rest;
			s64 product;

			if (!factor)
				continue;
			e->is_in_use = true;
			rest = add_up(m, e->sum, node, ROOT_BLOCK, depth);
			e->is_in_use = false;
			product = (s64)(e->value - rest.value);
			if (rest.known && factor == -1)
				return known_value(-(u64)product);
			if (rest.known && product % factor == 0)
				return known_value(product / factor);
		}
	}
	return unknown;
}

static u64 cut(u64 value, u32 size, bool extends_sign)
{
	u32 unused = 64 - 8 * clamp(size, 1U, 8U);

	return extends_sign ? (u64)((s64)(value << unused) >> unused) : value << unused >> unused;
}

static struct optional fit(const struct node *node, struct optional value)
{
	value.value = cut(cut(value.value, node->size, node->extends_sign), node->width, false);
	return value;
}

struct optional sliced_frame__reload(const struct sliced_frame *m, const struct node *load,
				     u64 address)
{
	struct optional value = {};

	value.known = load->size <= sizeof(value.value) &&
		      memory__read(&m->view->space->memory, address, &value.value, load->size) ==
			      load->size;
	return fit(load, value);
}

/* Whether the function itself may have stored to the slot that @load read, since. */
static bool is_overwritten(const struct sliced_frame *m, const struct node *load)
{
	struct place slot = { NO_REG, slice__slot_of(m->slice, load->point), load->size };
	struct sum then, now;

	if (slot.offset == NO_OFFSET)
		return false;
	then = slice__value(m->slice, load->point, slot);
	now = slice__value(m->slice, m->point, slot);
	return !(then.is_lost && now.is_lost) && !sum__equals(&then, &now);
}

static struct optional argument_of(struct sliced_frame *m, const struct node *entry, int depth)
{
	struct sliced_frame *caller = sliced_frame__caller(m);
	struct sum passed;

	if (!caller || !m->is_called_directly)
		return unknown;
	passed = slice__register(caller->slice, caller->point, entry->place.reg);
	caller->budget = m->budget / 2;
	return add_up(caller, &passed, NULL, ROOT_BLOCK, depth);
}

/* From what it was made of. Memory may have changed since. */
static struct optional recompute(struct sliced_frame *m, struct node *node, u32 loop, int depth)
{
	const struct options *options;
	struct optional operand;

	switch (node->kind) {
	case NODE_BIAS:
		return known_value(m->placed.bias);
	case NODE_ENTRY:
		return argument_of(m, node, depth);
	case NODE_LOAD:
		operand = add_up(m, &node->operand, NULL, loop, depth);
		return operand.known && !is_overwritten(m, node) ?
			       sliced_frame__reload(m, node, operand.value) :
			       unknown;
	case NODE_NARROW:
		return fit(node, add_up(m, &node->operand, NULL, loop, depth));
	case NODE_MASK:
		operand = add_up(m, &node->operand, NULL, loop, depth);
		operand.value &= node->mask;
		return fit(node, operand);
	case NODE_CHOICE:
		options = slice__options(m->slice, node);
		return options->nr == 1 ? add_up(m, &options->at->sum, NULL,
						 loop ?: options->at->loop, depth) :
					  unknown;
	default:
		return unknown;
	}
}

static struct optional value_of(struct sliced_frame *m, struct node *node, u32 loop, int depth)
{
	struct optional value = unknown;

	if (depth > MAX_DEPTH || m->budget-- <= 0)
		return unknown;
	if (node->kind != NODE_BIAS && !slice__is_in_loop(m->slice, node, loop))
		value = solve(m, node, depth);
	return value.known ? value : recompute(m, node, loop, depth);
}

struct optional sliced_frame__evaluate(struct sliced_frame *m, const struct sum *sum, u32 loop)
{
	for (size_t i = 0; loop == ROOT_BLOCK && i < m->nr_equations; i++) {
		const struct equation *e = &m->equations[i];

		if (e->sum->nr == sum->nr && sum__includes(sum, e->sum))
			return known_value(e->value - e->sum->constant + sum->constant);
	}
	m->budget = MAX_WORK;
	return add_up(m, sum, NULL, loop, 0);
}

/* Whether the function has stored @load's value plus a constant back, as for *s->next++. */
static bool is_stepped_since(const struct sliced_frame *m, struct node *load)
{
	for (u32 at = load->point + 1; at < m->point && at - load->point < MAX_STATEMENT; at++) {
		const struct effect *effect = flow__effect(&m->slice->flow, at);
		struct sum address, stored;

		if (effect->kind != EFFECT_STORE)
			continue;
		address = slice__sum(m->slice, at);
		stored = slice__register(m->slice, at, effect->from);
		if (sum__base(&stored) == load && address.constant == load->operand.constant)
			return true;
	}
	return false;
}

bool sliced_frame__contradicts(struct sliced_frame *m, struct node *load)
{
	struct optional held, now;

	m->budget = MAX_WORK;
	held = solve(m, load, 0);
	now = held.known ? recompute(m, load, ROOT_BLOCK, 0) : unknown;
	return now.known && now.value != held.value && !is_stepped_since(m, load);
}

bool sliced_frame__confirms(struct sliced_frame *m, struct node *load, const struct sum *stored)
{
	struct sum sum = sum__of(load);
	struct optional loaded = sliced_frame__evaluate(m, &sum, ROOT_BLOCK);
	struct optional before = fit(load, sliced_frame__evaluate(m, stored, ROOT_BLOCK));

	return loaded.known && before.known && loaded.value == before.value;
}

/* The load, if the option is `p = p->next`. */
static const struct node *link_of_list(const struct option *option)
{
	const struct node *load = sum__node(&option->sum), *base;

	if (option->loop == ROOT_BLOCK || !load || load->kind != NODE_LOAD)
		return NULL;
	base = sum__base(&load->operand);
	return base && base->kind == NODE_CHOICE ? load : NULL;
}

/* Goes along a list from its start, as the loop did, until it comes to @value. */
static struct chosen walk_list(struct sliced_frame *m, const struct options *options, u64 value,
			       u32 loop)
{
	const struct option *step = NULL, *start = NULL;
	struct optional at, next;
	const struct node *link;

	for (size_t i = 0; i < options->nr; i++)
		*(link_of_list(&options->at[i]) ? &step : &start) = &options->at[i];
	if (options->nr != 2 || !step || !start)
		return (struct chosen){};
	link = link_of_list(step);
	at = sliced_frame__evaluate(m, &start->sum, loop ?: start->loop);
	for (int i = 0; at.known && at.value != value && i < MAX_LIST_STEPS; i++, at = next) {
		next = sliced_frame__reload(m, link, at.value + link->operand.constant);
		if (next.known && next.value == value)
			return (struct chosen){ step, at, i ? NULL : start };
	}
	return (struct chosen){};
}

struct chosen sliced_frame__choose(struct sliced_frame *m, struct node *choice,
				   struct optional value, u32 loop)
{
	const struct options *options = slice__options(m->slice, choice);
	const struct option *match = NULL, *open = NULL;
	size_t nr_matches = 0, nr_open = 0, nr_differing = 0;

	if (options->nr == 1 || !value.known)
		return (struct chosen){ options->nr == 1 ? options->at : NULL };
	for (const struct option *option = options->at; option < options->at + options->nr;
	     option++) {
		struct optional its = sliced_frame__evaluate(m, &option->sum, loop ?: option->loop);

		/* No pointer steps up to null, nor to the byte before it. */
		if (option__is_step(option) && option->sum.constant > 0 && -value.value <= 1)
			continue;
		if (!its.known) {
			open = option;
			nr_open++;
		} else if (its.value == value.value) {
			match = option;
			nr_matches++;
		} else {
			nr_differing += option->sum.nr != 0;
		}
	}
	if (nr_matches == 1 && (!nr_open || min(value.value, -value.value) >= DISTINCTIVE))
		return (struct chosen){ match };
	/* An option that differs now may be the one whose memory has changed. */
	if (!nr_matches && nr_open == 1 && !nr_differing)
		return (struct chosen){ open };
	return nr_matches ? (struct chosen){} : walk_list(m, options, value.value, loop);
}
