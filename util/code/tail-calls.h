/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recovers the functions that have left the stack by a tail call. Where a frame is not of the
 * function that its caller called, every way that jumps lead from the one to the other is tried.
 * Only the jumps that all those ways begin or end with are given.
 */
#ifndef SEGVMON_CODE_TAIL_CALLS_H
#define SEGVMON_CODE_TAIL_CALLS_H

#include "code/symbols.h"

/*
 * @stack has no inlined calls yet. @known is all zeros to begin with, serves all the stacks of
 * one process, and has values to free().
 */
void stack__add_tail_calls(struct stack *stack, const struct view *view, struct hashmap *known);

#endif
