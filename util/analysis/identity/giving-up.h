/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the helpers between a check that has failed and the abort or trap that it ends in. */
#ifndef SEGVMON_ANALYSIS_IDENTITY_GIVING_UP_H
#define SEGVMON_ANALYSIS_IDENTITY_GIVING_UP_H

#include "code/symbols.h"

/* Gives ROLE_GIVING_UP to those that are known by name. The thread has ended itself on purpose. */
void stack__mark_giving_up(struct stack *stack, const struct view *view);
/* The rest of @stack, from the outermost of those on. It points into @stack. */
struct stack stack__from_last_helper(const struct stack *stack);
/*
 * How many frames outside the runtimes there are up to the end of the first run whose functions
 * never return, if that is long and begins among the first @slack; else 0. It takes no names.
 */
size_t stack__count_doomed(const struct stack *stack, const struct view *view, size_t slack);

#endif
