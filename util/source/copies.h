/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory that has been copied besides the crashed threads' stacks. Each kind is cut down by a
 * rule of its own, so they stay apart until the snapshot is stored.
 */
#ifndef SEGVMON_SOURCE_COPIES_H
#define SEGVMON_SOURCE_COPIES_H

#include "model/limits.h"
#include "model/snapshot.h"
#include "source/environment.h"

#define MAX_KEPT_REGIONS (MAX_CRASH_REGIONS / 4) /* of each kind */

/* All zeros to begin with. */
struct copies {
	struct memory pointees, other_stacks, deep_stack;
	struct memory scripts; /* in the order of their walks, and so never sorted */
	struct memory line_breaks; /* of the scripts' texts, which are otherwise blank */
	struct memory undumpable; /* the pieces of any kind that BPF found MADV_DONTDUMP on */
	struct environment environment;
	VEC(u8 *) owned; /* bytes that the snapshot points into */
};

/* Less what they have of the environment. The snapshot's memory is to be sorted afterwards. */
void copies__add_pointees(struct copies *copies, struct snapshot *snapshot);
/* These two take a piece of a script's text, whose characters are @width bytes each. */
void blank_but_line_breaks(u8 *text, size_t size, u32 width);
void copies__add_line_breaks(struct copies *copies, u64 address, struct cursor text, u32 width);
/* Appends @snapshot as a record's data, with the other kinds in its memory. */
void copies__encode(const struct copies *copies, const struct snapshot *snapshot,
		    struct buffer *to);
void copies__exit(struct copies *copies);

#endif
