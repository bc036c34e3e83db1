/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process's memory behind a descriptor, as in a core or in /proc/PID/mem. It is read in small
 * chunks as it is asked for, and those are kept, so that they can be stored afterwards.
 */
#ifndef SEGVMON_SOURCE_DUMP_H
#define SEGVMON_SOURCE_DUMP_H

#include "base/hashmap.h"
#include "code/symbols.h"

#define DUMP_CHUNK  512
#define BLANK_SIZE  (4 * KiB)
#define DUMP_BUDGET (14 * MiB) /* so that it fits in a record */

struct extent {
	u64 address, size, offset;
};

struct range {
	u64 start, end;
};

struct source_text {
	struct range range;
	u32 width; /* of a character */
};

/* The caller sets the descriptor and the extents, and zeroes the rest. */
struct dump {
	int fd; /* not owned */
	VEC(struct extent) extents; /* by address */
	struct memory at_hand; /* whole chunks that come before the descriptor's */
	struct view
		view; /* if it is set, constants that are in no extent are read from the binaries */
	struct range arguments, environment; /* the second is never kept */
	VEC(struct source_text) texts; /* of scripts, of which only the line breaks are kept */
	struct hashmap chunks;
	VEC(u8 *) joined;
	u64 nr_refused; /* for lack of budget */
};

void dump__exit(struct dump *dump);
/* These two are for the fetch of a struct memory. The second keeps nothing. */
size_t dump__fetch(void *dump, u64 address, void *to, size_t size);
size_t dump__peek(void *dump, u64 address, void *to, size_t size);
/* Whether BLANK_SIZE bytes there are zeros, as those of an untouched page are. */
bool dump__is_blank(struct dump *dump, u64 address);
/* Returns whether the first of these bytes could be kept. */
bool dump__keep(struct dump *dump, u64 address, u64 size);
/* Replaces the regions of @to with what is kept. None of them spans two mappings. */
void dump__list(struct dump *dump, struct memory *to);
/* Appends a range, up to @limit, and keeps nothing. Returns whether that was all of it. */
bool dump__copy(struct dump *dump, struct range range, size_t limit, struct buffer *to);

#endif
