/* SPDX-License-Identifier: GPL-2.0-only */
/* Steps out of Go's frames by Go's own table, which a stripped binary has too. */
#ifndef SEGVMON_CODE_UNWIND_GO_H
#define SEGVMON_CODE_UNWIND_GO_H

#include "code/symbols.h"
#include "runtimes/go/go.h"

/*
 * Fills in @goroutine for the thread that had @regs at one of its signals. If its stack has been
 * moved since, @regs are moved with it.
 */
void goroutine__find(struct goroutine *goroutine, const struct snapshot *snapshot,
		     struct registers *regs);

/*
 * Returns CFI_NO_RULE for a frame that is not Go's. A step to the stack of @goroutine uses
 * that up.
 */
enum cfi_result go__step(const struct view *view, const struct memory *memory,
			 const struct frame *frame, struct goroutine *goroutine,
			 struct registers *caller, enum go_link *link);

#endif
