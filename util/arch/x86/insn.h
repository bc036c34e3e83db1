/* SPDX-License-Identifier: GPL-2.0-only */
/* One decoded instruction, with its memory operands worked out. The only user of Zydis. */
#ifndef SEGVMON_ARCH_X86_INSN_H
#define SEGVMON_ARCH_X86_INSN_H

#include "arch/x86/regs.h"

#define MAX_INSN_LENGTH 15
#define MAX_CALL_LENGTH 7
#define MAX_OPERANDS	4
#define NO_REG		(-1)

struct operand {
	u64 address;
	u32 size; /* in bytes */
	u32 access; /* MAPPING_READ, MAPPING_WRITE or both */
	int base, index; /* enum reg, or NO_REG */
	u64 base_value, index_value;
	u8 scale;
	s64 displacement;
	bool known; /* false for a gather, or a segment whose base we lack */
	bool exact; /* address and size are surely all that it touches */
	bool implicit_stack; /* a push, a pop, a call or a return */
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
	char text[128];
};

struct insn_context {
	const struct regs *regs;
	u64 thread_pointer;
	bool compat;
};

/* @insn points into itself, so it must not be moved afterwards. */
void insn__decode(struct insn *insn, const u8 *bytes, size_t size,
		  const struct insn_context *context);
/* Whether the bytes before an address end with a call instruction. */
bool insn__ends_with_call(const u8 before[MAX_CALL_LENGTH]);
/* Whether a division of this size overflows for some divisor other than 0. */
bool insn__dividend_may_overflow(const struct insn *insn, const struct regs *regs);

#endif
