// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/cfi.h"
#include <dwarf.h>

#define STACK_DEPTH 16

struct machine {
	u64 stack[STACK_DEPTH];
	size_t depth;
	bool failed;
};

static void push(struct machine *m, u64 value)
{
	m->failed |= m->depth == STACK_DEPTH;
	if (!m->failed)
		m->stack[m->depth++] = value;
}

static u64 pop(struct machine *m)
{
	m->failed |= !m->depth;
	return m->failed ? 0 : m->stack[--m->depth];
}

static void push_register(struct machine *m, const struct unwind_regs *regs, u64 nr, u64 offset)
{
	m->failed |= !unwind_regs__has(regs, nr);
	if (!m->failed)
		push(m, regs->value[nr] + offset);
}

/* What unwind tables use: the PLT's arithmetic, and hand-written assembly's. */
static void binary(struct machine *m, u8 atom)
{
	u64 b = pop(m), a = pop(m);

	switch (atom) {
	case DW_OP_plus:
		return push(m, a + b);
	case DW_OP_minus:
		return push(m, a - b);
	case DW_OP_mul:
		return push(m, a * b);
	case DW_OP_and:
		return push(m, a & b);
	case DW_OP_or:
		return push(m, a | b);
	case DW_OP_shl:
		return push(m, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(m, b < 64 ? a >> b : 0);
	case DW_OP_ge:
		return push(m, (s64)a >= (s64)b);
	case DW_OP_lt:
		return push(m, (s64)a < (s64)b);
	default:
		m->failed = true;
	}
}

bool cfi__evaluate(const Dwarf_Op *ops, size_t nr, const struct space *memory,
		   const struct unwind_regs *regs, u64 cfa, u64 *result)
{
	struct machine m = {};
	u64 word = 0;

	for (size_t i = 0; i < nr && !m.failed; i++) {
		const Dwarf_Op *op = &ops[i];

		if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			push(&m, op->atom - DW_OP_lit0);
		} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
			push(&m, op->number);
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			push_register(&m, regs, op->atom - DW_OP_breg0, op->number);
		} else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
			push_register(&m, regs, op->number,
				      op->atom == DW_OP_bregx ? op->number2 : 0);
		} else if (op->atom == DW_OP_call_frame_cfa) {
			push(&m, cfa);
		} else if (op->atom == DW_OP_plus_uconst) {
			push(&m, pop(&m) + op->number);
		} else if (op->atom == DW_OP_drop) {
			pop(&m);
		} else if (op->atom == DW_OP_deref) {
			m.failed |= !space__read_word(memory, pop(&m), &word);
			push(&m, word);
		} else if (op->atom != DW_OP_stack_value) {
			binary(&m, op->atom);
		}
	}
	*result = pop(&m);
	return !m.failed;
}

/* Returns false if the table says that the register has no value in the caller. */
static bool restore(Dwarf_Frame *row, int nr, u64 cfa, const struct space *memory,
		    const struct unwind_regs *regs, struct unwind_regs *caller)
{
	Dwarf_Op room[3], *ops;
	size_t nr_ops;
	u64 value;

	if (dwarf_frame_register(row, nr, room, &ops, &nr_ops))
		return true;
	/* libdw's defaults leave out rbx, so go by the ABI. */
	if (!nr_ops) {
		if (dwarf_reg__is_preserved(nr) && unwind_regs__has(regs, nr))
			unwind_regs__set(caller, nr, regs->value[nr]);
		return !ops;
	}
	if (cfi__evaluate(ops, nr_ops, memory, regs, cfa, &value) &&
	    (ops[nr_ops - 1].atom == DW_OP_stack_value || ops[nr_ops - 1].atom == DW_OP_regx ||
	     space__read_word(memory, value, &value)))
		unwind_regs__set(caller, nr, value);
	return true;
}

enum cfi_result cfi__step(Dwarf_Frame *row, const struct space *memory,
			  const struct unwind_regs *regs, struct unwind_regs *caller)
{
	bool is_signal = false;
	size_t nr_ops;
	Dwarf_Op *ops;
	u64 cfa;

	*caller = (struct unwind_regs){};
	if (dwarf_frame_info(row, NULL, NULL, &is_signal) != DWARF_IP ||
	    dwarf_frame_cfa(row, &ops, &nr_ops) || !nr_ops)
		return CFI_NO_RULE;
	if (!cfi__evaluate(ops, nr_ops, memory, regs, 0, &cfa))
		return CFI_OUT_OF_MEMORY;
	if (!restore(row, DWARF_IP, cfa, memory, regs, caller))
		return CFI_OUTERMOST;
	if (!unwind_regs__has(caller, DWARF_IP))
		return CFI_OUT_OF_MEMORY;
	for (int nr = 0; nr < DWARF_IP; nr++) {
		if (is_signal || nr == DWARF_SP || dwarf_reg__is_preserved(nr))
			restore(row, nr, cfa, memory, regs, caller);
	}
	if (!unwind_regs__has(caller, DWARF_SP))
		unwind_regs__set(caller, DWARF_SP, cfa);
	return is_signal ? CFI_SIGNAL_FRAME : CFI_STEPPED;
}
