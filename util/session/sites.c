// SPDX-License-Identifier: GPL-2.0-only
#include "session/sites.h"
#include "base/clock.h"

#define FIRST_PERIOD NSEC_PER_SEC
#define LAST_PERIOD  (3600 * NSEC_PER_SEC)

struct progress {
	u64 seen, written;
	u64 due, period; /* monotonic */
};

void sites__exit(struct sites *sites)
{
	hashmap__exit(&sites->written, free);
	buffer__exit(&sites->sections);
}

static void add_site(struct sites *sites, const struct session *session,
		     const struct handled_site *site, const struct process *process)
{
	const struct loaded_module *loaded = process ? process__module_at(process, site->key.ip) :
						       NULL;
	struct module module;

	if (!sites->sections.size)
		section__add(&sites->sections, SECTION_HOST, SCOPE_VICTIM, &session->host,
			     sizeof(session->host), NULL, 0);
	section__add(&sites->sections, SECTION_HANDLED, SCOPE_VICTIM, site, sizeof(*site), NULL, 0);
	sites->total += site->count;
	if (!loaded)
		return;
	module = loaded_module__describe(loaded);
	module__encode(&module, SCOPE_VICTIM, &sites->sections);
}

bool sites__update(struct sites *sites, struct session *session, u32 nr,
		   const struct site_slot *slot, bool force)
{
	const struct site_count *count = &slot->count;
	const struct site_key *key = &slot->key;
	struct process *process = processes__get(&session->processes, key->pid, key->start_time);
	struct progress *progress = hashmap__get(&sites->written, nr);
	struct handled_site site = {
		*key, 0, count->first_tai, count->last_tai, count->code, 0, ""
	};
	u64 now = monotonic_ns();

	if (!progress) {
		/* Wait a little, for the samples that tell of its module. */
		progress = xclone(&(struct progress){ .due = now + 1, .period = FIRST_PERIOD },
				  sizeof(*progress));
		hashmap__put(&sites->written, nr, progress);
	}
	process->local_pid = count->local_pid;
	process->handled += count->count - progress->seen;
	progress->seen = count->count;
	site.count = count->count - progress->written;
	memcpy(site.comm, count->comm, COMM_LEN - 1);
	if (site.count && (force || process->ended || now >= progress->due)) {
		add_site(sites, session, &site, process);
		progress->written = count->count;
		progress->due = now + progress->period;
		progress->period = min(2 * progress->period, LAST_PERIOD);
	}
	if (process->ended)
		free(hashmap__remove(&sites->written, nr));
	return process->ended;
}

void sites__emit(struct sites *sites, struct session *session, u64 without_site)
{
	struct record record = { .type = RECORD_HANDLED,
				 .first_tai = session->now,
				 .tai = session->now };
	struct handled_site rest = {
		.count = without_site - sites->without_site,
		.first_tai = session->now,
		.last_tai = session->now,
	};

	if (rest.count)
		add_site(sites, session, &rest, NULL);
	sites->without_site = without_site;
	if (!sites->sections.size)
		return;
	record.data = sites->sections.data;
	record.size = sites->sections.size;
	session->sink.record(session->sink.arg, &record);
	sites->sections.size = 0;
}
