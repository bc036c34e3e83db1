/* SPDX-License-Identifier: GPL-2.0-only */
/* What DWARF says that a function takes. A prototype is a function's DIE, or a function type. */
#ifndef SEGVMON_CODE_PROTOTYPES_H
#define SEGVMON_CODE_PROTOTYPES_H

#include "code/types.h"

struct parameters {
	bool are_known; /* it is not variadic, nor declared in the old way */
	u32 nr;
	u32 nr_registers; /* how many general ones they may take, at most */
};

struct parameters prototype__parameters(Dwarf_Die prototype);
/* Whether it takes or returns a pointer or a reference to the struct @name. */
bool prototype__passes(Dwarf_Die prototype, const char *name);
/* Equal for functions whose parameters are of the same sorts, and point to the same structs. */
u64 prototype__hash(Dwarf_Die prototype);
/* Whether it is C++, where running off its end is undefined, and must return a value. */
bool function__must_return(Dwarf_Die function);

#endif
