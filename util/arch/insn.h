/* SPDX-License-Identifier: GPL-2.0-only */
/* An instruction, in terms that fit any CPU. */
#ifndef SEGVMON_ARCH_INSN_H
#define SEGVMON_ARCH_INSN_H

#include "model/registers.h"

#define MAX_OPERANDS   4
#define MAX_INSN_STEPS 4

/* A use of memory, with its address worked out. */
struct operand {
	u64 address;
	u32 size; /* in bytes */
	u32 access; /* MAPPING_READ, MAPPING_WRITE or both */
	/* Registers, or NO_REG. An address that the code itself gives has no base. */
	int base, index;
	u64 base_value, index_value;
	u8 scale;
	s64 displacement;
	bool known; /* false for a gather, or a segment whose base we lack */
	bool exact; /* address and size are surely all that it touches */
};

enum insn_kind {
	INSN_OTHER,
	INSN_CALL,
	INSN_JUMP,
	INSN_RETURN,
	INSN_DIVIDE,
	INSN_SIGNED_DIVIDE,
	INSN_TRAP, /* its purpose is to raise an exception */
	INSN_HALT,
	INSN_PRIVILEGED,
	INSN_BLOCK_MOVE, /* it copies or fills by itself, for a count in a register */
	INSN_VECTOR_MOVE,
};

/* A divisor, or the target of an indirect branch. */
struct source {
	const struct operand *memory; /* NULL if it is in a register */
	const char *name; /* of the register; NULL if there is no such operand */
	u64 value; /* of the register */
	u32 size;
};

struct insn {
	bool valid;
	u8 length;
	enum insn_kind kind;
	const char *isa; /* such as AVX512F_512 */
	u32 alignment; /* that its memory operand must have, or 0 */
	struct operand operands[MAX_OPERANDS];
	size_t nr_operands;
	struct source source;
	u64 dividend_high, dividend_low; /* each as wide as the divisor */
	u64 bytes_left; /* of a block move */
	char text[128];
};

struct insn_context {
	const struct registers *regs;
	u64 thread_pointer;
	bool compat;
};

/*
 * What an instruction does to the general registers and to memory: enough to follow a value back.
 * "The sum" is base + index * scale + displacement.
 */
enum effect_kind {
	EFFECT_OTHER,
	EFFECT_NONE, /* padding */
	EFFECT_SUM, /* to = the low size bytes of the sum, be it only a register or a constant */
	EFFECT_PRODUCT, /* to = base * index */
	EFFECT_MASK, /* to = the bits of from that are set in displacement */
	EFFECT_LOAD, /* to = the size bytes at the sum */
	EFFECT_ADD_LOADED, /* to = from + factor * the size bytes at the sum */
	EFFECT_SELECT, /* to = from or the operand */
	EFFECT_STORE, /* the size bytes at the sum = from; something else if that is NO_REG */
	EFFECT_DIVIDE, /* by the operand */
	EFFECT_CALL, /* of target; if that is 0, of the operand */
	EFFECT_JUMP, /* likewise */
	EFFECT_BRANCH, /* it may go to target, or on to the next */
	EFFECT_RETURN,
	EFFECT_STOP, /* a trap */
};

struct effect {
	enum effect_kind kind;
	u64 address;
	u8 length; /* 0 in all but the last step of an instruction */
	u8 part; /* which of its steps this is */
	u8 size; /* of what is read or stored */
	u8 width; /* of the result, which zeros fill up to a word */
	bool extends_sign; /* from size to width */
	bool in_memory; /* the operand is at the sum, and is not the sum itself */
	bool is_relative; /* the displacement is an address in the binary, and moves with it */
	bool is_thread_local; /* the thread pointer is added to the sum */
	int to, from, base, index; /* registers, or NO_REG */
	s32 scale; /* -1 in a subtraction */
	s32 factor;
	s32 stack_step; /* what a push or a pop adds to the stack pointer afterwards */
	s64 displacement;
	u64 target;
	u64 written; /* a bit for each register; of a call, not those that the callee writes */
};

/* Each entry, times the scale, is added to the base. */
struct jump_table {
	u64 address, base;
	u32 nr, entry_size;
	s32 scale;
	bool is_signed;
};

#endif
