/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies the records of all rings and delivers them in order of (epoch, TAI,
 * arrival), up to a limit that the caller takes from the clock.
 *
 * Records are queued in runs that are already sorted, such as one CPU's batch of
 * faults, so that the heap stays small. Each record starts with its TAI.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_ORDERED_EVENTS_H
#define SEGVMON_RECORD_ASSEMBLY_ORDERED_EVENTS_H

#include "base/heap.h"

struct ordered_run {
	const void *head; /* passed along with each record; may be empty */
	size_t head_size;
	const void *records;
	size_t record_size, nr;
};

/* @head is NULL if the run had none. Must not queue or flush. */
typedef void ordered_deliver_fn(void *arg, const void *head, const void *record);

struct ordered_events {
	struct heap heap;
	ordered_deliver_fn *deliver;
	void *arg;
	size_t size, max_size;
	u64 sequence;
	u64 last_epoch, last_tai;
	u64 nr_late; /* delivered after a later one */
};

void ordered_events__init(struct ordered_events *oe, size_t max_size, ordered_deliver_fn *deliver,
			  void *arg);
/* Drops what has not been delivered. */
void ordered_events__exit(struct ordered_events *oe);

/* At the memory cap, this first delivers the oldest records. */
void ordered_events__queue(struct ordered_events *oe, u64 epoch, const struct ordered_run *run);
/* Delivers all of earlier epochs, and of @epoch up to and including @limit. */
void ordered_events__flush(struct ordered_events *oe, u64 epoch, u64 limit);
/* The TAI of the next record, or 0 if there is none. */
u64 ordered_events__next_tai(const struct ordered_events *oe);

#endif
