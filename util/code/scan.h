/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the caller of a frame that has no unwind table. A stack is littered with the return
 * addresses of calls that are over, so one counts for sure only if the code bears it out.
 */
#ifndef SEGVMON_CODE_SCAN_H
#define SEGVMON_CODE_SCAN_H

#include "code/code-walk.h"

enum scan_result {
	SCAN_FOUND_NOTHING,
	SCAN_GUESSED, /* it follows a call, and nothing speaks against it */
	SCAN_MEASURED, /* and it lies just where the function's code would have it */
};

/* Fills in @caller unless it finds nothing. The stack's bytes are in @memory. */
enum scan_result scan_for_caller(const struct code_walk *walk, const struct memory *memory,
				 struct registers *caller);

#endif
