/* SPDX-License-Identifier: GPL-2.0-only */
/* What the code just before a call shows of the arguments that it passes. */
#ifndef SEGVMON_ANALYSIS_IDENTITY_CALL_SITE_H
#define SEGVMON_ANALYSIS_IDENTITY_CALL_SITE_H

#include "code/symbols.h"

/*
 * Whether the place of an uncaught exception already tells its type. It does at a plain throw in
 * the program. It does not at a rethrow, in a noexcept function, in a library that may throw
 * several, or where the compiler has given two throws one call.
 */
bool stack__tells_thrown_type(const struct stack *stack, const struct view *view);
/* Whether one of its first arguments is an address in the binary, as a message or a file is. */
bool call__passes_text(const struct frame *caller, const struct view *view);

#endif
