// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "model/limits.h"
#include "record/assembly/thread.h"

#define MAX_THREAD_EVENTS 64

static void release_event(struct event *event)
{
	if (event->type == EVENT_TRACEPOINT)
		free((void *)event->tracepoint.raw.at);
}

void watched_thread__delete(void *value)
{
	struct watched_thread *thread = value;

	if (!thread)
		return;
	vec__for_each(event, &thread->events)
		release_event(event);
	vec__exit(&thread->events);
	buffer__exit(&thread->evidence);
	free(thread);
}

void threads__exit(struct threads *threads)
{
	hashmap__exit(&threads->by_tid, watched_thread__delete);
}

struct watched_thread *threads__get(struct threads *threads, const struct sample *sample)
{
	struct watched_thread *thread = hashmap__get(&threads->by_tid, sample->tid);

	if (thread && thread->start_time == sample->start_time)
		return thread;
	threads__remove(threads, sample->tid);
	thread = xzalloc(sizeof(*thread));
	thread->start_time = sample->start_time;
	hashmap__put(&threads->by_tid, sample->tid, thread);
	return thread;
}

struct watched_thread *threads__take(struct threads *threads, const struct sample *crash)
{
	struct watched_thread *thread = threads__get(threads, crash);
	struct buffer all = {};

	sections__append(&all, crash + 1, crash->size);
	sections__append(&all, thread->evidence.data, thread->evidence.size);
	buffer__exit(&thread->evidence);
	thread->evidence = all;
	return hashmap__remove(&threads->by_tid, crash->tid);
}

void threads__remove(struct threads *threads, u32 tid)
{
	watched_thread__delete(hashmap__remove(&threads->by_tid, tid));
}

static bool drop_orphan(void *value, void *before)
{
	struct watched_thread *thread = value;

	if (!thread->evidence.size || thread->last_evidence >= *(u64 *)before)
		return false;
	watched_thread__delete(thread);
	return true;
}

void threads__sweep(struct threads *threads, u64 before)
{
	hashmap__prune(&threads->by_tid, drop_orphan, &before);
}

void watched_thread__add_evidence(struct watched_thread *thread, const void *section, size_t size)
{
	if (!thread->evidence.size)
		thread->last_evidence = monotonic_ns();
	if (thread->evidence.size < MAX_RECORD_SIZE / 2)
		sections__append(&thread->evidence, section, size);
}

void watched_thread__add_event(struct watched_thread *thread, const struct event *event)
{
	struct cursor *raw;

	if (thread->events.nr == MAX_THREAD_EVENTS) {
		release_event(thread->events.at);
		vec__remove(&thread->events, 0);
	}
	raw = &vec__push(&thread->events, *event)->tracepoint.raw;
	if (event->type == EVENT_TRACEPOINT)
		raw->at = xclone(raw->at, raw->left);
}
