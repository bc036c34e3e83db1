/* SPDX-License-Identifier: GPL-2.0-only */
/* What the sandbox has learnt about a crash from its files, on the way back to the recorder. */
#ifndef SEGVMON_RECORD_HELPER_ANNOTATIONS_H
#define SEGVMON_RECORD_HELPER_ANNOTATIONS_H

#include "base/buffer.h"
#include "record/helper/moved-text.h"

struct annotations {
	u64 site; /* for --site-limit; or 0 */
	bool is_healthy; /* its symptom was a false alarm, and it needs no record */
	VEC(struct moved_code) moved;
};

void annotations__exit(struct annotations *annotations);
/* The noted and the JIT symbols of @snapshot go with them, and the stack from its log. */
void annotations__encode(const struct annotations *annotations, const struct snapshot *snapshot,
			 struct buffer *to);
/* Those then point into @from, which need not be sound. */
void annotations__decode(struct annotations *annotations, struct snapshot *snapshot,
			 struct cursor from);

#endif
