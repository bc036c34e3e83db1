// SPDX-License-Identifier: GPL-2.0-only
#include "code/cfi.h"

static void keep_if_known(const struct registers *regs, int reg, struct registers *caller)
{
	if (registers__has(regs, reg))
		registers__set(caller, reg, regs->value[reg]);
}

/* Returns false if the table says that the register has no value in the caller. */
static bool restore(Dwarf_Frame *row, int column, int reg, const struct expression_context *callee,
		    struct registers *caller)
{
	struct location location;
	Dwarf_Op room[3], *ops;
	size_t nr_ops;
	u64 value;

	if (dwarf_frame_register(row, column, room, &ops, &nr_ops))
		return true;
	/* libdw's defaults leave out a register that calls preserve, so go by the ABI. */
	if (!nr_ops) {
		if (reg == callee->arch->ip && registers__has(callee->regs, callee->arch->link))
			registers__set(caller, reg, callee->regs->value[callee->arch->link]);
		else if (callee->arch->preserved >> reg & 1)
			keep_if_known(callee->regs, reg, caller);
		return !ops;
	}
	if (expression__locate(ops, nr_ops, callee, &location) &&
	    location_piece__read(location.pieces, callee, &value))
		registers__set(caller, reg, value);
	return true;
}

enum cfi_result cfi__step(Dwarf_Frame *row, const struct expression_context *callee,
			  struct registers *caller)
{
	struct expression_context context = *callee;
	const struct arch *arch = callee->arch;
	bool is_signal = false;
	int return_column = dwarf_frame_info(row, NULL, NULL, &is_signal);
	struct location location;
	size_t nr_ops;
	Dwarf_Op *ops;

	*caller = (struct registers){};
	if (return_column < 0 || dwarf_frame_cfa(row, &ops, &nr_ops) || !nr_ops ||
	    !expression__locate(ops, nr_ops, &context, &location))
		return CFI_NO_RULE;
	if (location.pieces[0].kind != LOCATION_MEMORY)
		return CFI_OUT_OF_MEMORY;
	context.cfa = (struct optional){ location.pieces[0].number, true };
	if (!restore(row, return_column, arch->ip, &context, caller))
		return CFI_OUTERMOST;
	if (!registers__has(caller, arch->ip))
		return CFI_OUT_OF_MEMORY;
	for (int column = 0; column < (int)arch->dwarf.nr; column++) {
		int reg = arch->dwarf.at[column];

		if (reg != arch->ip &&
		    (is_signal || reg == arch->sp || (arch->preserved >> reg & 1)))
			restore(row, column, reg, &context, caller);
	}
	if (!registers__has(caller, arch->sp))
		registers__set(caller, arch->sp, context.cfa.value);
	return is_signal ? CFI_SIGNAL_FRAME : CFI_STEPPED;
}
