/* SPDX-License-Identifier: GPL-2.0-only */
/* Applies one row of a DWARF unwind table, as libdw has decoded it, to copied memory. */
#ifndef SEGVMON_CODE_CFI_H
#define SEGVMON_CODE_CFI_H

#include "code/expression.h"

enum cfi_result {
	CFI_NO_RULE,
	CFI_STEPPED,
	CFI_SIGNAL_FRAME, /* stepped, to where a signal interrupted */
	CFI_OUTERMOST,
	CFI_OUT_OF_MEMORY,
};

/* Works out the registers of the caller of @callee's. @caller is written to even if that fails. */
enum cfi_result cfi__step(Dwarf_Frame *row, const struct expression_context *callee,
			  struct registers *caller);

#endif
