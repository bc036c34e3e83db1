// SPDX-License-Identifier: GPL-2.0-only
#include "format/limits.h"

#include "model/limits.h"

static const char *space_limit(const struct space *space)
{
	if (space->vmas.nr > MAX_CRASH_MAPPINGS)
		return "it has more than 16384 mappings";
	if (space->modules.list.nr > MAX_CRASH_MAPPINGS)
		return "it has more than 16384 modules";
	return space->regions.nr > MAX_CRASH_REGIONS ? "it has more than 4096 pieces of memory" :
						       NULL;
}

static const char *thread_limit(const struct crashed_thread *thread)
{
	const struct delivery *last = thread->deliveries.nr ? crashed_thread__end(thread) : NULL;

	if (thread->deliveries.nr > MAX_SIGNALS)
		return "it has more than 16 signals";
	if (last && last->faults.nr > MAX_SIGNAL_FAULTS)
		return "a signal has more than 1024 page faults";
	if (last && last->branches.nr > MAX_SIGNAL_BRANCHES)
		return "a signal has more than 256 branches";
	return thread->events.nr > MAX_CRASH_EVENTS ? "it has more than 1024 events" : NULL;
}

const char *crash__exceeded_limit(const struct crash *crash)
{
	const char *limit = space_limit(&crash->space) ?: space_limit(&crash->deep_stack);

	if (crash->threads.nr > MAX_CRASH_THREADS)
		return "it has more than 64 crashed threads";
	if (crash->others.nr > MAX_OTHER_THREADS)
		return "it has more than 32768 threads";
	if (crash->others.nr && vec__last(&crash->others)->stack.regions.nr > MAX_THREAD_REGIONS)
		return "a thread has more than 512 pieces of stack";
	if (crash->senders.nr > MAX_CRASH_SENDERS)
		return "it has more than 4 senders";
	if (crash->changes.nr > MAX_CRASH_CHANGES)
		return "it has more than 1024 map changes";
	if (crash->heap.frees.nr > MAX_CRASH_FREES)
		return "it has more than 256 frees";
	if (crash->jit_symbols.nr > MAX_JIT_SYMBOLS)
		return "it has more than 16384 JIT symbols";
	if (crash->noted_symbols.nr > MAX_NOTED_SYMBOLS)
		return "it has more than 256 noted symbols";
	if (crash->invocations.nr > MAX_CRASH_INVOCATIONS)
		return "it has more than 16384 interpreted frames";
	if (crash->script_texts.regions.nr > MAX_CRASH_INVOCATIONS)
		return "its interpreted frames have more than 16384 texts";
	if (crash->formats.list.nr > MAX_CRASH_FORMATS)
		return "it has more than 64 tracepoints";
	vec__for_each(thread, &crash->threads)
		limit = limit ?: thread_limit(thread);
	vec__for_each(sender, &crash->senders)
		limit = limit ?: space_limit(&sender->space);
	return limit;
}
