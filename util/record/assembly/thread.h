/* SPDX-License-Identifier: GPL-2.0-only */
/* The queue of each thread: what has come for it, until its crash or exit flushes it. */
#ifndef SEGVMON_RECORD_ASSEMBLY_THREAD_H
#define SEGVMON_RECORD_ASSEMBLY_THREAD_H

#include "base/hashmap.h"
#include "base/vec.h"
#include "record/assembly/wire.h"

struct watched_thread {
	u64 start_time; /* of its process */
	u64 last_evidence; /* monotonic */
	struct buffer evidence; /* the sections of a crash in progress */
	VEC(struct event) events; /* the last few; a tracepoint owns its raw record */
};

struct threads {
	struct hashmap by_tid;
};

void threads__exit(struct threads *threads);
/* The queue of the sample's thread. One left by an earlier owner of the tid is dropped. */
struct watched_thread *threads__get(struct threads *threads, const struct sample *sample);
/* Takes the queue out, with @crash's sections before its evidence. For the caller to delete. */
struct watched_thread *threads__take(struct threads *threads, const struct sample *crash);
/* Takes NULL. */
void watched_thread__delete(void *thread);
void threads__remove(struct threads *threads, u32 tid);
/* Drops evidence that arrived before @before: its crash found no room. */
void threads__sweep(struct threads *threads, u64 before);

void watched_thread__add_evidence(struct watched_thread *thread, const void *section, size_t size);
void watched_thread__add_event(struct watched_thread *thread, const struct event *event);

#endif
