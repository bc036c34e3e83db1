/* SPDX-License-Identifier: GPL-2.0-only */
/* With --faults=all, finds in the event blocks the faults that a crash's bundle has no room for. */
#ifndef SEGVMON_READ_HISTORY_H
#define SEGVMON_READ_HISTORY_H

#include "store/input.h"
#include "model/streamed.h"

/* All zeros to begin with. */
struct history {
	VEC(struct input_entry) blocks; /* by their first event */
	bool listed;
	struct buffer data;
};

void history__exit(struct history *history);
/* Fills in @found, with enough of the thread's older faults to list @nr in all. */
void history__search(struct history *history, struct input *input, const struct stream_query *query,
		     size_t nr, struct streamed_faults *found);

#endif
