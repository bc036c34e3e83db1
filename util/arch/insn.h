/* SPDX-License-Identifier: GPL-2.0-only */
/* An instruction, in terms that fit any CPU. */
#ifndef SEGVMON_ARCH_INSN_H
#define SEGVMON_ARCH_INSN_H

#include "model/registers.h"

#define MAX_OPERANDS 4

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

/* What an instruction does to the general registers: enough to follow a value back. */
enum effect_kind {
	EFFECT_OTHER,
	EFFECT_COPY, /* to = base, cut to size bytes */
	EFFECT_CONSTANT, /* to = displacement */
	EFFECT_MASK, /* to = some of its own bits */
	EFFECT_SUM, /* to = base + index * scale + displacement */
	EFFECT_LOAD, /* to = the size bytes at that sum */
	EFFECT_STORE, /* the size bytes at that sum = from */
	EFFECT_CALL,
	EFFECT_BRANCH, /* it may go to target, or on to the next */
	EFFECT_LEAVE, /* it never goes on to the next */
};

struct effect {
	enum effect_kind kind;
	u64 address;
	u8 length, size;
	int to, from, base, index; /* registers, or NO_REG */
	s32 scale; /* -1 in a subtraction */
	s64 displacement;
	u64 target; /* 0 if it is not in the instruction */
	u64 written; /* a bit for each register */
};

#endif
