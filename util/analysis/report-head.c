// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report-head.h"

#include <stdio.h>

#define set_text(array, text) snprintf(array, sizeof(array), "%s", text)
#define terminate(array)      ((array)[sizeof(array) - 1] = '\0')

static void ask_of_stream(struct stream_query *query, const struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);
	const struct snapshot *snapshot = &analysis->snapshot;

	if (!(snapshot->host.flags & HOST_ALL_FAULTS) || !signal->faults.nr)
		return;
	*query = (struct stream_query){
		.possible = true,
		.recording = snapshot->host.recording,
		.pid = snapshot->process.pid,
		.tid = analysis__thread(analysis)->tid,
		.process_since = snapshot->process.since,
		.thread_since = analysis__thread(analysis)->since,
		.first_listed = signal->faults.at[0].tai,
		.signal = signal->tai,
		.nr_listed = signal->faults.nr,
		.nr_faults = signal->nr_faults,
		.page_size = snapshot->host.page_size,
	};
	vec__for_each_reverse(fault, &signal->faults) {
		if (query->nr_pages < MAX_QUERY_PAGES)
			query->pages[query->nr_pages++] = host__page_of(&snapshot->host,
									fault->address);
	}
	vec__for_each(change, &snapshot->changes)
		query->bears_on_cause |= change__covers(change, signal->trap.address);
}

void report_head__init(struct report_head *head, const struct analysis *analysis)
{
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct delivery *signal = analysis__signal(analysis);

	memset(head, 0, sizeof(*head));
	head->outcome = analysis__outcome(analysis);
	head->nr_unhandled = analysis->ending.nr_unhandled;
	memcpy(head->unhandled, analysis->ending.unhandled, sizeof(head->unhandled));
	if (head->outcome == OUTCOME_HANDLED)
		return;
	head->recording = snapshot->host.recording;
	head->pid = snapshot->process.pid;
	head->local_pid = snapshot->process.local_pid;
	head->tid = analysis__thread(analysis)->tid;
	head->cpu = analysis__cpu(analysis);
	head->signo = signal->signo;
	head->code = signal->code;
	head->tai = signal->tai;
	head->ip = signal->ip;
	head->start_time = snapshot->process.start_time;
	head->tai_offset = snapshot->host.tai_offset;
	set_text(head->comm, analysis__thread(analysis)->comm);
	set_text(head->process_comm, snapshot->process.comm);
	set_text(head->host, snapshot->host.name);
	head->location = snapshot->process.location;
	head->process_flags = snapshot->process.flags;
	head->has_memory = snapshot->space.regions.nr != 0;
	head->has_lost_evidence = snapshot__lost_evidence(snapshot) ||
				  snapshot__lost_context(snapshot);
	ask_of_stream(&head->stream, analysis);
}

void report_head__explain(struct report_head *head, const struct analysis *analysis,
			  const char *summary)
{
	char *place __free = analysis__name_place(analysis);

	head->cause = analysis->diagnosis.cause.id;
	head->signature = analysis->signature;
	/* So that it stands for a group of its own. */
	if (head->signature.is_unsure)
		head->signature.value = ~head->signature.value;
	set_text(head->place, place);
	set_text(head->summary, summary);
}

void report_head__sanitize(struct report_head *head)
{
	terminate(head->problem);
	terminate(head->comm);
	terminate(head->process_comm);
	terminate(head->host);
	terminate(head->place);
	terminate(head->summary);
	head->outcome = min((u32)head->outcome, OUTCOME_EXITED);
	head->cause = min((u32)head->cause, CAUSE_unknown);
	head->nr_unhandled = min(head->nr_unhandled, MAX_UNHANDLED);
	head->signature.nr_prefixes = min(head->signature.nr_prefixes, MAX_PREFIXES);
	head->stream.nr_pages = min(head->stream.nr_pages, MAX_QUERY_PAGES);
}
