// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "record/assembly/handled-counts.h"

#define FIRST_PERIOD NSEC_PER_SEC
#define LAST_PERIOD  (3600 * NSEC_PER_SEC)

struct progress {
	u64 seen, written;
	u64 due, period; /* monotonic */
};

void handled_counts__exit(struct handled_counts *counts)
{
	hashmap__exit(&counts->written, free);
	metadata__exit(&counts->metadata);
}

static void add_count(struct handled_counts *counts, const struct handled_site *handled,
		      const struct watched_process *process)
{
	const struct loaded_module *loaded =
		process ? watched_process__module_at(process, handled->key.ip) : NULL;
	struct handled_site *added = vec__push(&counts->metadata.sites, *handled);

	counts->total += handled->count;
	if (loaded)
		added->module = loaded_module__describe(loaded);
}

bool handled_counts__update(struct handled_counts *counts, struct session *session, u32 nr,
			    const struct site_slot *slot, bool force)
{
	const struct site_count *count = &slot->count;
	const struct site_key *key = &slot->key;
	struct watched_process *process = processes__get(&session->processes, key->pid,
							 key->start_time);
	struct progress *progress = hashmap__get(&counts->written, nr);
	struct handled_site handled = {
		.key = { key->start_time, key->ip, key->pid, key->signo },
		.first_tai = count->first_tai,
		.last_tai = count->last_tai,
		.code = count->code,
	};
	u64 now = monotonic_ns();

	if (!progress) {
		/* Wait a little, for the samples that tell of its module. */
		progress = xclone(&(struct progress){ .due = now + 1, .period = FIRST_PERIOD },
				  sizeof(*progress));
		hashmap__put(&counts->written, nr, progress);
	}
	process->local_pid = count->local_pid;
	process->handled += count->count - min(progress->seen, count->count);
	progress->seen = count->count;
	/* A count goes down when a crash is lost. */
	handled.count = count->count - min(progress->written, count->count);
	memcpy(handled.comm, count->comm, COMM_LEN - 1);
	if (handled.count && (force || process->ended || now >= progress->due)) {
		add_count(counts, &handled, process);
		progress->written = count->count;
		progress->due = now + progress->period;
		progress->period = min(2 * progress->period, LAST_PERIOD);
	}
	if (process->ended)
		free(hashmap__remove(&counts->written, nr));
	return process->ended;
}

void handled_counts__emit(struct handled_counts *counts, struct session *session, u64 unplaced)
{
	struct handled_site rest = {
		.count = unplaced - counts->unplaced,
		.first_tai = session->now,
		.last_tai = session->now,
	};

	if (rest.count)
		add_count(counts, &rest, NULL);
	counts->unplaced = unplaced;
	counts->metadata.host = session->host;
	if (counts->metadata.sites.nr)
		session__emit_metadata(session, RECORD_HANDLED, &counts->metadata);
	counts->metadata.sites.nr = 0;
}
