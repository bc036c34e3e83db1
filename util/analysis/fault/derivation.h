/* SPDX-License-Identifier: GPL-2.0-only */
/* How a register's value was made, as far as the rules for bad pointers need to know. */
#ifndef SEGVMON_ANALYSIS_FAULT_DERIVATION_H
#define SEGVMON_ANALYSIS_FAULT_DERIVATION_H

#include "code/symbols.h"

enum derivation_kind {
	DERIVED_UNKNOWN,
	DERIVED_LOADED, /* a whole word of the program's data, as it is */
	DERIVED_NARROW, /* a number of fewer bytes than a pointer has */
	DERIVED_NULL_FIELD, /* null plus a constant */
	DERIVED_SUM,
};

/* One of the two registers that an address was added up from. */
struct term {
	u64 value; /* scaled */
	u32 scale;
};

struct derivation {
	enum derivation_kind kind;
	u32 size; /* with DERIVED_NARROW */
	struct term terms[2]; /* with DERIVED_SUM; a constant may have been added besides */
};

/* Where @reg got its value in the innermost frame of @stack, or if it is an argument, the next. */
struct derivation derivation__of(const struct view *view, const struct stack *stack, int reg);
/* Whether the program's last call passed @value as a constant, or as an int. */
bool derivation__is_number_passed(const struct view *view, const struct stack *stack, u32 value);
/* What @reg of the innermost frame had been multiplied by, if it is a scaled index; else 1. */
u32 derivation__scale(const struct view *view, const struct stack *stack, int reg);

#endif
