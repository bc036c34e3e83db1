/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Go that C has called back runs on its goroutine's stack, right below the Go that called C.
 * The C frames between them are on the thread's own stack.
 */
#ifndef SEGVMON_CODE_CGO_H
#define SEGVMON_CODE_CGO_H

#include "code/symbols.h"

/* Adds what lies beyond each callback, as far as it was copied. @stack has no inlined calls yet. */
void stack__add_cgo_callers(struct stack *stack, const struct view *view);

#endif
