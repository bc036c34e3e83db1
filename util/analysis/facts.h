/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known about the signal that began a crash, decoded once for all the cause rules. */
#ifndef SEGVMON_ANALYSIS_FACTS_H
#define SEGVMON_ANALYSIS_FACTS_H

#include "arch/x86/insn.h"
#include "model/frame.h"
#include "symbols/symbols.h"

/* How the thread came to a bad instruction address. */
enum arrival {
	ARRIVED_UNKNOWN,
	ARRIVED_BY_CALL, /* or by a jump from a function's end */
	ARRIVED_BY_RETURN,
};

struct facts {
	const struct crash *crash;
	const struct space *space;
	const struct delivery *delivery;
	const struct signal *signal;
	const struct stack *stack;
	u64 ip, sp;
	bool is_trap, is_page_fault, is_protection_fault;

	u8 code[CODE_BYTES];
	size_t code_len;
	bool code_differs; /* from the binary's */
	struct insn insn;
	const struct operand *operand; /* the one that faulted, or NULL */

	bool has_address;
	u64 address;
	u32 access; /* one of MAPPING_READ, MAPPING_WRITE and MAPPING_EXEC; or 0 */
	enum arrival arrival; /* with MAPPING_EXEC */

	bool maps_known; /* a NULL below means that there is none */
	const struct vma *vma, *below, *above;
	const struct vma *own_stack; /* where the thread was started, or NULL */

	/* The module whose code or data is, or last was, at the address. */
	const struct module *module;
	bool in_relro;
	const char *symbol;
	u64 symbol_offset;
};

/* @facts points into itself, and to all the arguments. */
void facts__gather(struct facts *facts, const struct view *view, const struct delivery *delivery,
		   const struct stack *stack);

/* The instruction's divisor or branch target. */
bool facts__source_value(const struct facts *facts, u64 *value);
/* The pointer that the address was computed from, as far as can be told. */
u64 facts__pointer(const struct facts *facts);

/* Whether @prot lets the CPU do @access. */
static inline bool prot__permits(u32 prot, u32 access)
{
	return prot & (access == MAPPING_READ ? MAPPING_READ | MAPPING_WRITE : access);
}

#endif
