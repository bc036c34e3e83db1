/* SPDX-License-Identifier: GPL-2.0-only */
/* Applies one row of a DWARF unwind table, as libdw has decoded it, to copied memory. */
#ifndef SEGVMON_SYMBOLS_CFI_H
#define SEGVMON_SYMBOLS_CFI_H

#include <elfutils/libdw.h>
#include "arch/x86/regs.h"
#include "model/space.h"

/* By DWARF number. */
struct unwind_regs {
	u64 value[NR_DWARF_REGS];
	u32 known;
};

enum cfi_result {
	CFI_NO_RULE,
	CFI_STEPPED,
	CFI_SIGNAL_FRAME, /* stepped, to where a signal interrupted */
	CFI_OUTERMOST,
	CFI_OUT_OF_MEMORY,
};

static inline void unwind_regs__set(struct unwind_regs *regs, int nr, u64 value)
{
	regs->value[nr] = value;
	regs->known |= 1U << nr;
}

static inline bool unwind_regs__has(const struct unwind_regs *regs, u64 nr)
{
	return nr < NR_DWARF_REGS && (regs->known >> nr & 1);
}

/* Works out the caller's registers. @caller may be written to even if that fails. */
enum cfi_result cfi__step(Dwarf_Frame *row, const struct space *memory,
			  const struct unwind_regs *regs, struct unwind_regs *caller);
/* Evaluates an expression. DW_OP_call_frame_cfa gives @cfa. False if something is unknown. */
bool cfi__evaluate(const Dwarf_Op *ops, size_t nr, const struct space *memory,
		   const struct unwind_regs *regs, u64 cfa, u64 *result);

#endif
