/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a value as a debugger would, in a bounded space. A part that is not known is "?". */
#ifndef SEGVMON_CODE_VALUE_TEXT_H
#define SEGVMON_CODE_VALUE_TEXT_H

#include "code/symbols.h"

#define MAX_OBJECT 512

/* The first bytes of a value. */
struct object {
	u8 bytes[MAX_OBJECT];
	bool known[MAX_OBJECT];
};

/* Fills in @size bytes at @offset, from copied memory or a binary's constants. */
void object__read(struct object *object, const struct view *view, u64 offset, u64 address,
		  u64 size);
void object__set(struct object *object, u64 offset, const void *bytes, u64 size);
bool object__has_any(const struct object *object, u64 offset, u64 size);

/* With what a pointer points to, if that was copied. The caller has entered @image, the type's. */
void object__put(struct buffer *out, const struct view *view, struct image *image,
		 const struct object *object, Dwarf_Die type);

#endif
