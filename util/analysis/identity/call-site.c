// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/call-site.h"

#include "base/text.h"
#include "runtimes/frames.h"

/* How much code on each side of a call is searched for a jump into it. */
#define CODE_REACH     KiB
#define TYPE_ARGUMENT  1 /* of __cxa_throw() */
#define TEXT_ARGUMENTS 4
#define LOWEST_IMAGE   (2 * MiB) /* of a program that is not PIE */

struct code {
	VEC(struct effect) effects;
};

/* If it begins inside an instruction, decoding soon falls into step. */
static void decode_around(struct code *code, const struct view *view, const struct frame *frame)
{
	u64 start = frame->ip - (frame->own_name ?
					 min(frame->function_offset, CODE_REACH) :
					 min(frame->ip - frame->module->info.start, CODE_REACH));
	u8 bytes[2 * CODE_REACH];
	size_t size = view__read_code(view, start, bytes, sizeof(bytes));
	struct effect effect;

	for (size_t at = 0; at < size;) {
		if (view->snapshot->host.arch->decode_effect(&effect, bytes + at, size - at,
							     start + at))
			at += vec__push(&code->effects, effect)->length;
		else
			at++;
	}
}

static bool is_jumped_to(const struct code *code, const struct effect *place)
{
	vec__for_each(effect, &code->effects) {
		if (effect->kind != EFFECT_CALL && effect->target == place->address)
			return true;
	}
	return false;
}

static bool goes_straight_on(const struct effect *effect)
{
	return effect->kind != EFFECT_CALL && effect->kind != EFFECT_JUMP &&
	       effect->kind != EFFECT_RETURN && effect->kind != EFFECT_STOP;
}

/* What gives @reg a constant on the one way to the call before @address; or NULL. */
static const struct effect *constant_in(const struct code *code, u64 address, int reg)
{
	bool has_call = false;

	vec__for_each_reverse(effect, &code->effects) {
		if (!has_call && effect->address + effect->length != address)
			continue;
		if (has_call && !goes_straight_on(effect))
			return NULL;
		if (has_call && (effect->written >> reg & 1)) {
			if ((effect->kind != EFFECT_SUM && effect->kind != EFFECT_LOAD) ||
			    effect->index != NO_REG)
				return NULL;
			if (effect->base == NO_REG || effect->kind == EFFECT_LOAD)
				return effect->base == NO_REG ? effect : NULL;
			reg = effect->base;
		}
		has_call = true;
		if (is_jumped_to(code, effect))
			return NULL;
	}
	return NULL;
}

static bool throws_one_type(const struct frame *thrower, const struct view *view)
{
	struct code code = {};
	bool is_constant;

	if (!thrower->module)
		return false;
	decode_around(&code, view, thrower);
	is_constant = constant_in(&code, thrower->ip,
				  view->snapshot->host.arch->arguments.at[TYPE_ARGUMENT]);
	vec__exit(&code.effects);
	return is_constant;
}

bool stack__tells_thrown_type(const struct stack *stack, const struct view *view)
{
	const struct frame *place = stack__place(stack), *callee = place - 1;

	if (place == stack->frames.at || !callee->own_name)
		return false;
	if (starts_with(callee->function, "std::__throw_"))
		return true;
	return frame__is(callee, "__cxa_throw") && throws_one_type(place, view);
}

bool call__passes_text(const struct frame *caller, const struct view *view)
{
	struct code code = {};
	bool found = false;

	if (caller->module)
		decode_around(&code, view, caller);
	for (int i = 0; i < TEXT_ARGUMENTS && !found; i++) {
		const struct effect *constant =
			constant_in(&code, caller->ip, view->snapshot->host.arch->arguments.at[i]);

		found = constant && constant->kind == EFFECT_SUM &&
			(constant->is_relative || constant->displacement >= (s64)LOWEST_IMAGE);
	}
	vec__exit(&code.effects);
	return found;
}
