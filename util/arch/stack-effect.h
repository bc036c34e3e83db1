/* SPDX-License-Identifier: GPL-2.0-only */
/* What an instruction does to its function's frame: enough to measure one that has no table. */
#ifndef SEGVMON_ARCH_STACK_EFFECT_H
#define SEGVMON_ARCH_STACK_EFFECT_H

#include "model/registers.h"

enum stack_flow {
	FLOW_ON,
	FLOW_CALL,
	FLOW_BRANCH, /* to the target, or on */
	FLOW_JUMP,
	FLOW_RETURN,
	FLOW_STOP, /* it traps */
};

enum stack_move {
	SP_ADDED_TO, /* sp += amount */
	SP_FROM_FP, /* sp = fp + amount */
	SP_TO_FP, /* fp = sp + amount */
	SP_LOST, /* it gets a value that the code alone does not tell */
};

/* A register that goes to the stack, or comes from it. */
struct stack_slot {
	int reg;
	s64 offset; /* from where sp points afterwards */
	bool is_restored;
};

struct stack_effect {
	enum stack_flow flow;
	u8 length;
	u64 target; /* 0 if it is not in the instruction */
	enum stack_move move; /* not counting the return address of a call or a return */
	s64 amount;
	struct stack_slot slots[2];
	size_t nr_slots;
	u64 written; /* a bit for each register */
};

#endif
