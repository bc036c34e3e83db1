/* SPDX-License-Identifier: GPL-2.0-only */
/* How a register's value was made, as far as the rules for bad pointers need to know. */
#ifndef SEGVMON_ANALYSIS_FAULT_DERIVATION_H
#define SEGVMON_ANALYSIS_FAULT_DERIVATION_H

#include "analysis/fault/facts.h"
#include "code/slice/sum.h"

/* Where @reg got its value in the innermost frame of @stack, or if it is an argument, the next. */
struct derivation derivation__of(const struct view *view, const struct stack *stack, int reg);
/* Whether the program's last call passed @value as a constant, or as an int. */
bool derivation__is_number_passed(const struct view *view, const struct stack *stack, u32 value);
/* What @reg of the innermost frame had been multiplied by, if it is a scaled index; else 1. */
u32 derivation__scale(const struct view *view, const struct stack *stack, int reg);
/* What all of its parts have been multiplied by. */
u32 sum__scale(const struct sum *sum);

#endif
