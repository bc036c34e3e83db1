// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/digest.h"

#include <stdio.h>

#define set_text(array, text) snprintf(array, sizeof(array), "%s", text)
#define terminate(array)      ((array)[sizeof(array) - 1] = '\0')

static void ask_of_stream(struct stream_query *query, const struct incident *incident)
{
	const struct delivery *signal = incident__signal(incident);
	const struct crash *crash = &incident->crash;

	if (!(crash->host.flags & HOST_ALL_FAULTS) || !signal->faults.nr)
		return;
	*query = (struct stream_query){
		.possible = true,
		.recording = crash->host.recording,
		.pid = crash->process.pid,
		.tid = incident__thread(incident)->tid,
		.process_since = crash->process.since,
		.thread_since = incident__thread(incident)->since,
		.first_listed = signal->faults.at[0].tai,
		.signal = signal->tai,
		.nr_listed = signal->faults.nr,
		.nr_faults = signal->nr_faults,
		.page_size = crash->host.page_size,
	};
	vec__for_each_reverse(fault, &signal->faults) {
		if (query->nr_pages < MAX_QUERY_PAGES)
			query->pages[query->nr_pages++] = host__page_of(&crash->host,
									fault->address);
	}
	vec__for_each(change, &crash->changes)
		query->bears_on_cause |= change__covers(change, signal->trap.address);
}

void digest__init(struct digest *digest, const struct incident *incident)
{
	const struct crash *crash = &incident->crash;
	const struct delivery *signal = incident__signal(incident);

	memset(digest, 0, sizeof(*digest));
	digest->outcome = incident__outcome(incident);
	digest->nr_unhandled = incident->ending.nr_unhandled;
	memcpy(digest->unhandled, incident->ending.unhandled, sizeof(digest->unhandled));
	if (digest->outcome == OUTCOME_HANDLED)
		return;
	digest->recording = crash->host.recording;
	digest->pid = crash->process.pid;
	digest->local_pid = crash->process.local_pid;
	digest->tid = incident__thread(incident)->tid;
	digest->cpu = incident__cpu(incident);
	digest->signo = signal->signo;
	digest->code = signal->code;
	digest->tai = signal->tai;
	digest->ip = signal->ip;
	digest->start_time = crash->process.start_time;
	digest->tai_offset = crash->host.tai_offset;
	set_text(digest->comm, incident__thread(incident)->comm);
	set_text(digest->process_comm, crash->process.comm);
	set_text(digest->host, crash->host.name);
	digest->location = crash->process.location;
	digest->process_flags = crash->process.flags;
	digest->has_memory = crash->space.regions.nr != 0;
	digest->has_lost_evidence = crash__lost_evidence(crash) || crash__lost_context(crash);
	ask_of_stream(&digest->stream, incident);
}

void digest__explain(struct digest *digest, const struct incident *incident, const char *summary)
{
	char *place __free = incident__name_place(incident);

	digest->cause = incident->diagnosis.cause.id;
	digest->signature = incident->signature;
	/* So that it stands for a group of its own. */
	if (digest->signature.is_unsure)
		digest->signature.value = ~digest->signature.value;
	set_text(digest->place, place);
	set_text(digest->summary, summary);
}

void digest__sanitize(struct digest *digest)
{
	terminate(digest->problem);
	terminate(digest->comm);
	terminate(digest->process_comm);
	terminate(digest->host);
	terminate(digest->place);
	terminate(digest->summary);
	digest->outcome = min((u32)digest->outcome, OUTCOME_EXITED);
	digest->cause = min((u32)digest->cause, CAUSE_unknown);
	digest->nr_unhandled = min(digest->nr_unhandled, MAX_UNHANDLED);
	digest->signature.nr_prefixes = min(digest->signature.nr_prefixes, MAX_PREFIXES);
	digest->stream.nr_pages = min(digest->stream.nr_pages, MAX_QUERY_PAGES);
}
