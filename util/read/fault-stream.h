/* SPDX-License-Identifier: GPL-2.0-only */
/* With --faults=all, finds in the event blocks the faults that a crash's record has no room for. */
#ifndef SEGVMON_READ_FAULT_STREAM_H
#define SEGVMON_READ_FAULT_STREAM_H

#include "model/streamed.h"
#include "store/input.h"

/* All zeros to begin with. */
struct fault_stream {
	VEC(struct input_entry) blocks; /* by their first event */
	bool listed;
	struct buffer data;
};

void fault_stream__exit(struct fault_stream *stream);
/* Fills in @found, with enough of the thread's older faults to list @nr in all. */
void fault_stream__search(struct fault_stream *stream, struct input *input,
			  const struct stream_query *query, size_t nr,
			  struct streamed_faults *found);

#endif
