// SPDX-License-Identifier: GPL-2.0-only
/* The first step of an analysis: whether the process crashed, and which thread to lead with. */
#include "analysis/analysis.h"
#include "analysis/exits/exits.h"
#include "analysis/process/lead.h"
#include "code/unwind.h"

/* A thread that has crashed is where that began, and any other where it ended. */
static void place_ended_threads(struct analysis *analysis)
{
	snapshot__for_each_ended(thread, &analysis->snapshot) {
		const struct delivery *signal = ending__crash_of(&analysis->ending, thread) ?:
							thread__end(thread);
		bool was_woken = signal->syscall >= 0 && signal->signo && signal->code <= 0 &&
				 !(signal->flags & SIGNAL_FROM_SELF);

		thread->state = was_woken ? STATE_SLEEPING : STATE_RUNNING;
		thread->syscall = signal->syscall;
		thread->regs = signal->regs;
		thread->wait = signal->wait;
	}
}

/* @at says when, and by which signal if any. Returns whether the process is deadlocked. */
static bool lead_without_crash(struct analysis *analysis, struct delivery at, enum outcome outcome)
{
	struct view view = analysis__view(analysis, at.tai);
	bool is_deadlocked;
	const struct thread *lead = threads__choose_lead(&view, at.signo, &is_deadlocked);

	at.cpu = CPU_UNKNOWN;
	at.regs = lead->regs;
	analysis->position = at;
	arch__complete(analysis->snapshot.host.arch, &analysis->position);
	analysis->ending.lead =
		(struct chain){ lead, outcome, { &analysis->position }, !!at.signo };
	return is_deadlocked;
}

static void settle_hang(struct analysis *analysis)
{
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct delivery *end = thread__end(snapshot->threads.at);
	struct chain before = analysis->ending.lead;

	if (lead_without_crash(analysis,
			       (struct delivery){ end->tai, end->signo, .flags = SIGNAL_AT_DEATH },
			       OUTCOME_KILLED) ||
	    snapshot->context.symptom == SYMPTOM_OVERDUE ||
	    (snapshot->process.flags & PROCESS_ABRIDGED))
		return;
	if (snapshot__lost_context(snapshot))
		analysis->ending.lead.outcome = OUTCOME_UNDECIDED;
	else
		analysis->ending.lead = before;
}

/* The recorder abridges such a record only once it has found a crash in it. */
static void settle_exit(struct analysis *analysis, const struct exit_kind *kind)
{
	const struct snapshot *snapshot = &analysis->snapshot;

	snapshot__for_each_ended(thread, snapshot) {
		const struct delivery *end = thread__end(thread);
		struct view view = analysis__view(analysis, end->tai);
		struct stack stack = {};
		enum outcome outcome;

		if (end->signo || (thread->flags & THREAD_ENDED_BY_OTHER))
			continue;
		unwind_delivery(&view, end, &stack);
		outcome = snapshot->process.flags & PROCESS_ABRIDGED ? OUTCOME_EXITED :
								       kind->judge(&view, &stack);
		vec__exit(&stack.frames);
		if (outcome > analysis__outcome(analysis))
			analysis->ending.lead = (struct chain){ thread, outcome, { end }, 1 };
	}
}

void analysis__settle(struct analysis *analysis)
{
	const struct snapshot *snapshot = &analysis->snapshot;
	const struct exit_kind *kind = snapshot__exit_kind(snapshot);
	bool is_open;

	if (!snapshot->nr_ended) {
		lead_without_crash(analysis, (struct delivery){ snapshot->taken }, OUTCOME_RUNNING);
		return;
	}
	ending__settle(&analysis->ending, snapshot, analysis->symbols);
	is_open = snapshot->context.symptom && !outcome__is_crash(analysis__outcome(analysis));
	if (is_open && kind)
		settle_exit(analysis, kind);
	place_ended_threads(analysis);
	if (is_open && !kind)
		settle_hang(analysis);
}
