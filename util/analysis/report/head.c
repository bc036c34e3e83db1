// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/head.h"

#include <stdio.h>

#define set_text(array, text) snprintf(array, sizeof(array), "%s", (text) ?: "?")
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

	head->outcome = analysis__outcome(analysis);
	head->nr_unhandled = analysis->ending.nr_unhandled;
	memcpy(head->unhandled, analysis->ending.unhandled, sizeof(head->unhandled));
	if (head->outcome == OUTCOME_HANDLED)
		return;
	head->recording = snapshot->host.recording;
	head->local_pid = snapshot->process.local_pid;
	head->ip = signal->ip;
	head->start_time = snapshot->process.start_time;
	head->location = snapshot->process.location;
	head->process_flags = snapshot->process.flags;
	head->has_memory = snapshot->space.memory.regions.nr != 0;
	head->is_cut_core = snapshot->context.bytes_cut != 0;
	head->has_lost_evidence = snapshot__lost_evidence(snapshot) ||
				  snapshot__lost_context(snapshot);
	ask_of_stream(&head->stream, analysis);
}

void report_head__take(struct report_head *head, const struct report *report)
{
	u64 causes = causes__of_kind(report->cause.kind ?: "");

	head->pid = report->process.pid;
	head->tid = report->thread.tid;
	head->cpu = report->cpu.known ? report->cpu.value : CPU_UNKNOWN;
	head->signo = report->signo;
	head->code = (int)report->code.value;
	head->tai = report->tai;
	head->tai_offset = (s32)((s64)(report->tai - report->utc) / (s64)NSEC_PER_SEC);
	set_text(head->comm, report->thread.comm);
	set_text(head->process_comm, report->process.comm);
	set_text(head->host, report->host);
	/* A later release may know more kinds. */
	head->cause = causes ? (enum cause_id)__builtin_ctzll(causes) : CAUSE_unknown;
	set_text(head->place, report->function);
	set_text(head->summary, report->cause.summary);
	memcpy(head->plan, report->cause.plan, sizeof(head->plan));
	if (!head->plan->kind) /* A stored report has only the first. */
		lead__parse(head->plan, report->cause.lead ?: "");
	head->has_guards = report->cause.has_guards;
	head->has_block = report->cause.has_block;
	head->has_guilty = report->cause.guilty.is_known;
	head->has_last_writer = report->cause.last_writer.frames.nr != 0;
}

void report_head__sanitize(struct report_head *head)
{
	terminate(head->problem);
	terminate(head->comm);
	terminate(head->process_comm);
	terminate(head->host);
	terminate(head->place);
	terminate(head->summary);
	for (struct lead *lead = head->plan; lead < head->plan + MAX_LEADS; lead++) {
		terminate(lead->base);
		lead->kind = min((u32)lead->kind, LEAD_WATCH);
	}
	head->outcome = min((u32)head->outcome, OUTCOME_RUNNING);
	head->cause = min((u32)head->cause, CAUSE_unknown);
	head->nr_unhandled = min(head->nr_unhandled, MAX_UNHANDLED);
	head->signature.nr_prefixes = min(head->signature.nr_prefixes, MAX_PREFIXES);
	head->stream.nr_pages = min(head->stream.nr_pages, MAX_QUERY_PAGES);
}
