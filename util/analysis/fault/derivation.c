// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/derivation.h"

#include "code/slice/sliced-frame.h"
#include "code/slice/slots.h"
#include "runtimes/frames.h"

#define MAX_HOPS	 16
#define MAX_ELEMENT_SIZE (16 * MiB)
/* A call's arguments are set up within this many instructions. */
#define MAX_SETUP 24

static u32 scale_of(s64 factor)
{
	return factor > 0 && factor <= (s64)MAX_ELEMENT_SIZE ? factor : 1;
}

u32 sum__scale(const struct sum *sum)
{
	u64 common = 0;

	sum__for_each(part, sum) {
		for (u64 other = min((u64)part->factor, -(u64)part->factor), rest; other;
		     other = rest) {
			rest = common % other;
			common = other;
		}
	}
	return scale_of((s64)common);
}

/* Splits @sum, whose value is @total, into its likeliest pointer and the rest. */
static struct derivation undo_sum(struct sliced_frame *m, struct sum sum, u64 total)
{
	const struct part *first = NULL;
	struct optional pointer, index;
	struct sum alone, rest;

	sum__for_each(part, &sum) {
		if (part->factor < 0)
			return (struct derivation){};
		if (part->factor == 1 && !node__is_narrow(part->node) && !first)
			first = part;
	}
	if (!first)
		return (struct derivation){};
	alone = sum__of(first->node);
	/* The constant says which object of the stack or the binary it is. */
	if (first->node == m->slice->cfa || first->node == m->slice->bias)
		alone.constant = sum.constant;
	rest = sum__add(sum, &alone, -1);
	total -= rest.constant;
	rest.constant = 0;
	pointer = sliced_frame__evaluate(m, &alone, ROOT_BLOCK);
	index = sliced_frame__evaluate(m, &rest, ROOT_BLOCK);
	if (pointer.known && index.known ? pointer.value + index.value != total :
					   !pointer.known && !index.known)
		return (struct derivation){};
	pointer.value = pointer.known ? pointer.value : total - index.value;
	return (struct derivation){ DERIVED_SUM,
				    .terms = { { pointer.value, 1 },
					       { total - pointer.value, sum__scale(&rest) } } };
}

static struct derivation judge_load(struct sliced_frame *m, const struct node *load, u64 value)
{
	struct optional loaded = sliced_frame__evaluate(m, &load->operand, ROOT_BLOCK);

	if (loaded.known)
		loaded = sliced_frame__reload(m, load, loaded.value);
	/* A caller's argument may have passed through a tail call, which leaves no frame. */
	if (loaded.known ? loaded.value != value : m->frame->after_call)
		return (struct derivation){};
	return (struct derivation){ DERIVED_LOADED };
}

/* As at the head of a walk along a list, where the turn is not known and does not matter. */
static bool is_loaded_either_way(struct sliced_frame *m, struct node *choice)
{
	const struct options *options = slice__options(m->slice, choice);

	for (const struct option *at = options->at; at < options->at + options->nr; at++) {
		const struct node *node = sum__node(&at->sum);

		if (!node || node->kind != NODE_LOAD || node__is_narrow(node) ||
		    slice__loads_slot(m->slice, node))
			return false;
	}
	return options->nr && !m->frame->after_call;
}

/* If the value is an argument, *@reg becomes its register, and *@value what that had. */
static struct derivation trace(struct sliced_frame *m, int *reg, u64 *value)
{
	struct sum sum = slice__register(m->slice, m->point, *reg);

	*reg = NO_REG;
	for (int hops = 0; hops < MAX_HOPS; hops++) {
		struct node *node = sum__base(&sum);
		bool is_sure = false;

		if (!node)
			return undo_sum(m, sum, *value);
		*value -= sum.constant;
		if (sum.constant && !*value)
			return (struct derivation){ DERIVED_NULL_FIELD };
		if ((node->kind == NODE_NARROW || node->kind == NODE_LOAD) &&
		    node->size < WORD_SIZE)
			return (struct derivation){ DERIVED_NARROW, node->size };
		if (node->kind == NODE_LOAD && !slice__loads_slot(m->slice, node))
			return judge_load(m, node, *value);
		if (node->kind == NODE_CHOICE && is_loaded_either_way(m, node))
			return (struct derivation){ DERIVED_LOADED };
		if (node->kind == NODE_ENTRY)
			*reg = node->place.reg;
		sum = node->kind == NODE_LOAD ? slice__stored(m->slice, node, &is_sure) :
						node->operand;
		if (node->kind != NODE_MASK && !is_sure)
			break;
	}
	return (struct derivation){};
}

struct derivation derivation__of(const struct view *view, const struct stack *stack, int reg)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		sliced_frame__new(view, stack, stack->frames.at);
	u64 value = stack->frames.at->regs.value[reg];
	struct derivation derivation;

	if (!m)
		return (struct derivation){};
	derivation = trace(m, &reg, &value);
	if (reg == NO_REG || !sliced_frame__caller(m))
		return derivation;
	derivation = trace(m->caller, &reg, &value);
	return derivation.kind == DERIVED_LOADED || derivation.kind == DERIVED_NULL_FIELD ?
		       derivation :
		       (struct derivation){};
}

/* Whether the register was set to @value as a constant, or as a number narrower than a pointer. */
static bool is_set_to_number(struct sliced_frame *m, int reg, u32 value)
{
	struct sum sum = slice__register(m->slice, m->point, reg);
	const struct node *node = sum__node(&sum);
	struct optional its = sliced_frame__evaluate(m, &sum, ROOT_BLOCK);
	bool is_narrow = node && (node->kind == NODE_NARROW || node->kind == NODE_LOAD) &&
			 node->size < WORD_SIZE;

	return (!sum.nr || is_narrow) && its.known && (u32)its.value == value;
}

static bool passes_number(const struct view *view, const struct stack *stack,
			  const struct frame *caller, u32 value)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		caller->found_by == FOUND_BY_CFI ? sliced_frame__new(view, stack, caller) : NULL;
	const struct arch *arch = view->snapshot->host.arch;
	bool found = false;

	if (!m)
		return false;
	/* The number may be a size that happens to equal the offset of a field of null. */
	for (u32 at = m->point - min(m->point, MAX_SETUP); at < m->point; at++) {
		const struct effect *effect = flow__effect(&m->slice->flow, at);

		if (effect->kind == EFFECT_SUM && effect->base != NO_REG &&
		    effect->base != arch->sp && effect->displacement == value)
			return false;
	}
	register_list__for_each(reg, &arch->arguments)
		found |= is_set_to_number(m, *reg, value);
	return found;
}

bool derivation__is_number_passed(const struct view *view, const struct stack *stack, u32 value)
{
	const struct frame *place = stack__place(stack);
	/* Linked statically, libc's printf and its like pass for the program's own functions. */
	bool may_be_callee = place == stack->frames.at || place->module == place[-1].module;

	return passes_number(view, stack, place, value) ||
	       (may_be_callee && place != vec__last(&stack->frames) &&
		passes_number(view, stack, place + 1, value));
}

u32 derivation__scale(const struct view *view, const struct stack *stack, int reg)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		sliced_frame__new(view, stack, stack->frames.at);
	struct sum sum = m ? slice__register(m->slice, m->point, reg) : (struct sum){};

	return sum.nr == 1 && !sum.constant ? scale_of(sum.parts->factor) : 1;
}
