/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the calls in Maglev's code, whose table of positions is empty or inexact. A safepoint leads
 * from a return address to a translation, which says how to rebuild the interpreter's frames.
 */
#ifndef SEGVMON_RUNTIMES_NODE_SAFEPOINTS_H
#define SEGVMON_RUNTIMES_NODE_SAFEPOINTS_H

#include "base/cursor.h"
#include "runtimes/node/layout.h"

#define MAX_TRANSLATED 32

struct v8_translated {
	s64 offset; /* in the bytecode */
	s64 shared, bytecode; /* indices, each in its own array of literals */
};

/* The number of the exit for the call that returns to @offset, or that was pointed there; or -1. */
s64 v8_safepoints__find(struct cursor table, u64 offset);
/* Lists the frames of the translation at @start, outermost first. Returns how many; 0 if unsure. */
size_t v8_translation__read(const struct v8_layout *layout, struct cursor all, size_t start,
			    struct v8_translated frames[MAX_TRANSLATED]);

#endif
