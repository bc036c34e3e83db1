/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of a DWARF expression, and the operations that need nothing but those. */
#ifndef SEGVMON_CODE_OPERATORS_H
#define SEGVMON_CODE_OPERATORS_H

#include "base/types.h"

enum value_type {
	TYPE_GENERIC, /* an address, of which each operation says whether it has a sign */
	TYPE_UNSIGNED,
	TYPE_SIGNED,
	TYPE_OPAQUE, /* such as a float: it can only be passed on */
};

struct value {
	u64 bits;
	bool known;
	enum value_type type;
	u32 size; /* in bytes; 0 with TYPE_GENERIC */
};

/* Cuts @value to its size, and extends its sign if it has one. */
struct value value__fit(struct value value);
/* These return false if @atom is not such an operation. */
bool value__apply_unary(u8 atom, struct value *value);
bool value__apply_binary(u8 atom, struct value *left, struct value right);

#endif
