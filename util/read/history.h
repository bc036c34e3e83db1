/* SPDX-License-Identifier: GPL-2.0-only */
/* With --faults=all, finds in the event blocks the faults that a crash's bundle has no room for. */
#ifndef SEGVMON_READ_HISTORY_H
#define SEGVMON_READ_HISTORY_H

#include "store/input.h"
#include "model/crash.h"

/* All zeros to begin with. */
struct history {
	VEC(struct input_entry) blocks; /* by their first event */
	bool listed;
	struct buffer data;
};

void history__exit(struct history *history);
/*
 * Extends the faults of @delivery, which is one of @crash's, back to @nr. Adds to the
 * crash's events the latest of other threads' faults on the same pages.
 */
void history__extend(struct history *history, struct input *input, struct crash *crash,
		     struct delivery *delivery, size_t nr);

#endif
