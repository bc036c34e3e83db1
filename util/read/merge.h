/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives every event of an input in order of time. A record is opened only when
 * the merge reaches its first event, so memory does not grow with the events.
 * A pipe is given record by record, as it comes.
 */
#ifndef SEGVMON_READ_MERGE_H
#define SEGVMON_READ_MERGE_H

#include "base/heap.h"
#include "model/event.h"
#include "model/metadata.h"
#include "store/input.h"

#define MERGE_LISTED_CRASHES 512

struct merge {
	struct input *input;
	struct heap heap;
	u64 sequence;
	struct source *listed[MERGE_LISTED_CRASHES]; /* the crashes whose events are in memory */
	size_t nr_listings;
	bool advance; /* the top source's event has been handed out */
	struct host host; /* from the last header */
	/* Gets the formats of each header. May be NULL. */
	void (*add_formats)(void *arg, const struct tracepoint_formats *formats);
	/* Called before waiting for a pipe. May be NULL. */
	void (*before_wait)(void *arg);
	void *arg;
};

void merge__init(struct merge *merge, struct input *input);
void merge__exit(struct merge *merge);
/* NULL at the end. Valid until the next call. *@run tells recordings apart. */
const struct event *merge__next(struct merge *merge, u32 *run);

#endif
