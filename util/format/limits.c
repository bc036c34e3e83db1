// SPDX-License-Identifier: GPL-2.0-only
#include "format/limits.h"

#include "model/limits.h"

static const char *space_limit(const struct space *space)
{
	if (space->vmas.nr > MAX_CRASH_MAPPINGS)
		return "it has more than 16384 mappings";
	if (space->modules.list.nr > MAX_CRASH_MAPPINGS)
		return "it has more than 16384 modules";
	return space->memory.regions.nr > MAX_CRASH_REGIONS ?
		       "it has more than 262144 pieces of memory" :
		       NULL;
}

static const char *thread_limit(const struct thread *thread)
{
	const struct delivery *last = thread->deliveries.nr ? thread__end(thread) : NULL;

	if (thread->deliveries.nr > MAX_SIGNALS)
		return "it has more than 16 signals";
	if (last && last->faults.nr > MAX_SIGNAL_FAULTS)
		return "a signal has more than 1024 page faults";
	if (last && last->branches.nr > MAX_SIGNAL_BRANCHES)
		return "a signal has more than 256 branches";
	return thread->events.nr > MAX_CRASH_EVENTS ? "it has more than 1024 events" : NULL;
}

const char *snapshot__exceeded_limit(const struct snapshot *snapshot)
{
	const char *limit = space_limit(&snapshot->space);

	if (snapshot->nr_ended > MAX_CRASH_THREADS)
		return "it has more than 64 crashed threads";
	if (snapshot->threads.nr - snapshot->nr_ended > MAX_OTHER_THREADS)
		return "it has more than 32768 threads";
	if (snapshot->senders.nr > MAX_CRASH_SENDERS)
		return "it has more than 4 senders";
	if (snapshot->changes.nr > MAX_CRASH_CHANGES)
		return "it has more than 1024 map changes";
	if (snapshot->heap.frees.nr > MAX_CRASH_FREES)
		return "it has more than 256 frees";
	if (snapshot->chase.blocks.nr > MAX_GUARDED_BLOCKS)
		return "it has more than 16 guarded blocks";
	if (snapshot->jit_symbols.nr > MAX_JIT_SYMBOLS)
		return "it has more than 16384 JIT symbols";
	if (snapshot->noted_symbols.nr > MAX_NOTED_SYMBOLS)
		return "it has more than 256 noted symbols";
	if (snapshot->invocations.nr > MAX_CRASH_INVOCATIONS)
		return "it has more than 16384 interpreted frames";
	if (snapshot->formats.list.nr > MAX_CRASH_FORMATS)
		return "it has more than 64 tracepoints";
	snapshot__for_each_ended(thread, snapshot)
		limit = limit ?: thread_limit(thread);
	vec__for_each(sender, &snapshot->senders)
		limit = limit ?: space_limit(&sender->space);
	return limit;
}
