// SPDX-License-Identifier: GPL-2.0-only
#include "base/proc.h"
#include "record/assembly/rates.h"

#define MAX_RATES 64

static int by_activity(const void *a, const void *b)
{
	const struct process_rate *x = a, *y = b;

	return compare(y->faults + y->handled, x->faults + x->handled) ?: compare(x->pid, y->pid);
}

static u64 per_second(u64 count, u64 elapsed)
{
	return (u64)((double)count * NSEC_PER_SEC / (double)elapsed + 0.5);
}

void session__emit_rates(struct session *session, u64 elapsed)
{
	struct metadata metadata __cleanup(metadata__exit) = {};
	struct watched_process *process;
	struct proc_stat stat;

	hashmap__for_each(process, &session->processes.by_handle) {
		struct process_rate rate = { .pid = process->pid };

		if (process->ended || !session->binaries.has_proc ||
		    !proc_stat__read(process->local_pid, &stat))
			continue;
		/* The first reading may cover a long life. */
		if (process->faults && stat.faults >= process->faults)
			rate.faults = per_second(stat.faults - process->faults, elapsed);
		rate.handled = per_second(process->handled - process->handled_before, elapsed);
		memcpy(rate.comm, stat.comm, sizeof(rate.comm));
		process->faults = stat.faults;
		process->handled_before = process->handled;
		vec__push(&metadata.rates, rate);
	}
	vec__sort(&metadata.rates, by_activity);
	metadata.rates.nr = min(metadata.rates.nr, MAX_RATES);
	session__emit_metadata(session, RECORD_RATES, &metadata);
}
