/* SPDX-License-Identifier: GPL-2.0-only */
/* With --faults=all, the page faults that a crash's own record has no room for. */
#ifndef SEGVMON_MODEL_STREAMED_H
#define SEGVMON_MODEL_STREAMED_H

#include "model/event.h"

#define MAX_QUERY_PAGES 64

/* Which faults of the stream bear on a crash. */
struct stream_query {
	u32 possible; /* its recording has a stream, and it has faults to go on from */
	u32 bears_on_cause; /* they could show that a page was in use before it was taken away */
	u32 recording, pid, tid;
	u64 process_since, thread_since;
	u64 first_listed, signal; /* the times of its own record's first fault, and of the signal */
	u32 nr_listed, nr_faults; /* how many that has, and how many the thread took */
	u64 page_size;
	u64 pages[MAX_QUERY_PAGES]; /* of its last faults; the crash's own is first */
	u32 nr_pages;
};

/* All zeros is empty. */
struct streamed_faults {
	/* The latest on the crash's page, listed or not; and other threads' on the rest. */
	VEC(struct event) nearby;
	VEC(struct page_fault) older; /* the thread's own, newest first: only to be listed */
};

static inline void streamed_faults__exit(struct streamed_faults *faults)
{
	vec__exit(&faults->nearby);
	vec__exit(&faults->older);
}

#endif
