/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the arguments and local variables of a stack's frames. */
#ifndef SEGVMON_CODE_VARIABLES_H
#define SEGVMON_CODE_VARIABLES_H

#include "base/strings.h"
#include "code/symbols.h"

/*
 * @stack has its inlined calls. Each frame that has DWARF gets its variables, and takes one
 * from *@budget, until that is 0. Their strings go to @texts.
 */
void stack__read_variables(struct stack *stack, const struct view *view, size_t *budget,
			   struct strings *texts);

#endif
