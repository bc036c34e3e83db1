/* SPDX-License-Identifier: GPL-2.0-only */
/* What DWARF says that a function's variables are at one point, in terms of a slice's nodes. */
#ifndef SEGVMON_CODE_SLICE_BINDINGS_H
#define SEGVMON_CODE_SLICE_BINDINGS_H

#include "code/slice/slice.h"

struct binding {
	const struct local *local;
	struct sum sum; /* lost if the variable is something that no sum can say */
	bool in_memory; /* the sum is its address, and not its value */
	u32 offset, size; /* of this piece of it; a size of 0 is all */
};

struct bindings {
	size_t nr;
	struct binding at[]; /* the innermost function's first, and then the last declared */
};

#define bindings__for_each(pos, list) \
	for (const struct binding *pos = (list)->at, *end_ = pos + (list)->nr; pos < end_; pos++)

/* The caller has entered the image. Valid as long as @slice. */
const struct bindings *slice__bindings(struct slice *slice, const struct locals *locals, u32 point);
/* As locals__scope_at(). */
u32 slice__scope(struct slice *slice, const struct locals *locals, u32 point);

#endif
