/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether the place of an uncaught exception already tells its type, for its signature. */
#ifndef SEGVMON_ANALYSIS_THROWER_H
#define SEGVMON_ANALYSIS_THROWER_H

#include "symbols/symbols.h"

/*
 * It does at a plain throw in the program. It does not at a rethrow, in a noexcept function, in
 * a library that may throw several, or where the compiler has given two throws one call.
 */
bool stack__tells_thrown_type(const struct stack *stack, const struct view *view);

#endif
