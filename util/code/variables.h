/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the arguments and local variables of a stack's frames. */
#ifndef SEGVMON_CODE_VARIABLES_H
#define SEGVMON_CODE_VARIABLES_H

#include "model/variable.h"
#include "code/symbols.h"

/*
 * @stack has its inlined calls. Each frame that has DWARF gets its variables, and takes one
 * from *@budget, until that is 0.
 */
void stack__read_variables(struct stack *stack, const struct view *view, size_t *budget);
void stack__free_variables(struct stack *stack);

#endif
