// SPDX-License-Identifier: GPL-2.0-only
/* What an instruction does to its frame, told from its steps. */
#include "arch/arm64/decode.h"
#include "arch/arm64/encoding.h"

static enum stack_flow flow_of(enum effect_kind kind)
{
	static const enum stack_flow flows[] = {
		[EFFECT_CALL] = FLOW_CALL,     [EFFECT_JUMP] = FLOW_JUMP,
		[EFFECT_BRANCH] = FLOW_BRANCH, [EFFECT_RETURN] = FLOW_RETURN,
		[EFFECT_STOP] = FLOW_STOP,
	};

	return flows[kind];
}

static void take_move(struct stack_effect *effect, const struct effect *step)
{
	bool adds_constant = step->kind == EFFECT_SUM && step->index == NO_REG;

	if (adds_constant && step->to == ARM64_SP &&
	    (step->base == ARM64_SP || step->base == ARM64_FP))
		effect->move = step->base == ARM64_SP ? SP_ADDED_TO : SP_FROM_FP;
	else if (adds_constant && step->to == ARM64_FP && step->base == ARM64_SP)
		effect->move = SP_TO_FP;
	else if (step->written & bit_of(ARM64_SP))
		effect->move = SP_LOST;
	else
		return;
	effect->amount = step->displacement;
}

static void take_slot(struct stack_effect *effect, const struct effect *step)
{
	int reg = step->kind == EFFECT_STORE ? step->from : step->to;
	bool moves_word = (step->kind == EFFECT_STORE || step->kind == EFFECT_LOAD) &&
			  step->size == WORD_SIZE;

	if (moves_word && step->base == ARM64_SP && step->index == NO_REG && reg != NO_REG)
		effect->slots[effect->nr_slots++] =
			(struct stack_slot){ reg, step->displacement, step->kind == EFFECT_LOAD };
}

bool arm64__decode_stack_effect(struct stack_effect *effect, const u8 *bytes, size_t size,
				u64 address)
{
	struct effect steps[MAX_INSN_STEPS];
	size_t nr = arm64__decode_steps(steps, bytes, size, address);

	if (!nr)
		return false;
	*effect = (struct stack_effect){ flow_of(steps->kind), INSN_SIZE, steps->target };
	for (size_t i = 0; i < nr; i++) {
		effect->written |= steps[i].written;
		take_move(effect, &steps[i]);
		take_slot(effect, &steps[i]);
	}
	/* The accesses come before the stack pointer moves. */
	for (size_t i = 0; i < effect->nr_slots; i++)
		effect->slots[i].offset -= effect->amount;
	return true;
}
