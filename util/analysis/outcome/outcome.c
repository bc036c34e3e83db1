// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/outcome/outcome.h"

#include <signal.h>

#include "analysis/outcome/handlers.h"
#include "analysis/outcome/states.h"
#include "code/unwind.h"
#include "runtimes/frames.h"

static void find_links(struct thread_end *links, const struct snapshot *snapshot,
		       const struct thread *thread, struct symbols *symbols)
{
	struct stack stack = {}, sure;
	struct handler_question question = { snapshot, thread, symbols, .stack = &sure };

	links->at[links->nr++] = thread__end(thread);
	for (size_t i = thread->deliveries.nr - 1; i--;) {
		enum whereabouts answer;

		question.earlier = &thread->deliveries.at[i];
		question.later = links->at[links->nr - 1];
		if (!stack.frames.nr)
			unwind_delivery(&(struct view){ symbols, snapshot, &snapshot->space,
							question.later->tai },
					question.later, &stack);
		sure = stack__sure_part(&stack);
		answer = handler_question__answer(&question);
		if (answer == WHEREABOUTS_UNKNOWN) {
			links->doubtful[links->nr_doubtful++] = question.earlier;
		} else if (answer != OUTSIDE) {
			links->at[links->nr++] = question.earlier;
			links->inferred |= answer == INSIDE_INFERRED;
			stack.frames.nr = 0;
		}
	}
	vec__exit(&stack.frames);
}

static bool is_from_outside(const struct delivery *signal, const struct snapshot *snapshot)
{
	return signal->signo && signal->code <= 0 &&
	       !(signal->flags & (SIGNAL_FROM_SELF | SIGNAL_AT_DEATH)) &&
	       delivery__sender_pid(signal) != snapshot->process.ns_pid;
}

/*
 * A signal that the process had survived before is routine, if what follows is a fault of its
 * handler, or another process's signal that happened to arrive then.
 */
static const struct delivery *drop_routine(struct thread_end *links,
					   const struct snapshot *snapshot)
{
	const struct delivery *routine = NULL;

	for (; links->nr > 1; links->nr--) {
		const struct delivery *first = links->at[links->nr - 1],
				      *next = links->at[links->nr - 2];

		if (!(first->flags & SIGNAL_SITE_SEEN) ||
		    !(next->trap.kind || is_from_outside(next, snapshot)) ||
		    delivery__repeats(next, first, snapshot->host.arch))
			break;
		routine = first;
	}
	return routine;
}

static void note_unhandled(struct ending *ending, const struct snapshot *snapshot,
			   const struct delivery *const *signals, size_t nr)
{
	for (size_t i = 0; i < nr && ending->nr_unhandled < MAX_UNHANDLED; i++) {
		if (signals[i]->flags & SIGNAL_HAS_HANDLER)
			ending->unhandled[ending->nr_unhandled++] =
				(struct signal_site){ snapshot->process.start_time, signals[i]->ip,
						      snapshot->process.pid, signals[i]->signo };
	}
}

static struct chain follow_thread(struct ending *ending, const struct snapshot *snapshot,
				  const struct thread *thread, struct symbols *symbols)
{
	struct chain chain = { thread };
	struct thread_end links = { thread, snapshot->host.arch };

	find_links(&links, snapshot, thread, symbols);
	chain.routine = drop_routine(&links, snapshot);
	chain.outcome = thread_end__judge(&links);
	/* Of threads that crash at one place together, all but the first look routine. */
	note_unhandled(ending, snapshot, links.at, links.nr);
	note_unhandled(ending, snapshot, links.doubtful, links.nr_doubtful);
	if (chain.outcome == OUTCOME_HANDLED)
		return chain;
	chain.inferred = links.inferred;
	chain.may_have_begun_earlier = links.nr_doubtful;
	if (chain.outcome == OUTCOME_UNDECIDED && links.nr == 1 && links.nr_doubtful)
		chain.signals[chain.nr_signals++] = links.doubtful[0];
	for (size_t i = links.nr; i--;) {
		if (links.at[i]->signo || i)
			chain.signals[chain.nr_signals++] = links.at[i];
	}
	return chain;
}

/* A crash leads over a doubt, and the first crash over those that followed. */
static bool leads(const struct chain *chain, const struct chain *other)
{
	if (!chain->nr_signals || !other->nr_signals)
		return chain->nr_signals;
	if (outcome__is_crash(chain->outcome) != outcome__is_crash(other->outcome))
		return outcome__is_crash(chain->outcome);
	return chain->signals[0]->tai < other->signals[0]->tai;
}

/* timeout(1) and its like pass on how their child died. A parent that calls abort() has crashed. */
static bool only_echoes(const struct snapshot *snapshot, struct symbols *symbols)
{
	const struct delivery *signal = thread__end(snapshot->threads.at);
	struct view view = { symbols, snapshot, &snapshot->space, signal->tai };
	bool has_names = false, has_aborted = false;
	struct stack stack = {};

	if (!(snapshot->process.flags & PROCESS_ECHOES_CHILD))
		return false;
	if (signal->signo != SIGABRT)
		return true;
	unwind_delivery(&view, signal, &stack);
	vec__for_each(frame, &stack.frames) {
		has_names |= frame->function && frame__is_runtime(frame);
		has_aborted |= frame__is(frame, "abort");
	}
	has_names &= stack.frames.nr && !frame__is_runtime(stack__place(&stack));
	vec__exit(&stack.frames);
	return has_names && !has_aborted;
}

void ending__settle(struct ending *ending, const struct snapshot *snapshot, struct symbols *symbols)
{
	bool has_doubt = false;

	*ending = (struct ending){ .lead.thread = snapshot->threads.at };
	if (only_echoes(snapshot, symbols))
		return;
	snapshot__for_each_ended(thread, snapshot) {
		struct chain chain = follow_thread(ending, snapshot, thread, symbols),
			     loser = chain;

		if (leads(&chain, &ending->lead)) {
			loser = ending->lead;
			ending->lead = chain;
		}
		has_doubt |= loser.outcome == OUTCOME_UNDECIDED;
		if (outcome__is_crash(loser.outcome))
			vec__push(&ending->others, loser);
	}
	ending->lead.may_have_begun_earlier |= has_doubt;
}

void ending__exit(struct ending *ending)
{
	vec__exit(&ending->others);
}

const struct delivery *ending__crash_of(const struct ending *ending, const struct thread *thread)
{
	vec__for_each(chain, &ending->others) {
		if (chain->thread == thread && chain->signals[0]->trap.kind)
			return chain->signals[0];
	}
	return thread == ending->lead.thread && ending->lead.nr_signals ? ending->lead.signals[0] :
									  NULL;
}

const char *outcome__name(enum outcome outcome)
{
	static const char *const names[] = {
		[OUTCOME_HANDLED] = "handled", [OUTCOME_UNDECIDED] = "undecided",
		[OUTCOME_KILLED] = "killed",   [OUTCOME_EXITED] = "exited",
		[OUTCOME_RUNNING] = "running",
	};

	return names[outcome];
}

enum outcome outcome__parse(const char *name)
{
	if (name && !strcmp(name, "running"))
		return OUTCOME_RUNNING;
	return name && !strcmp(name, "killed") ? OUTCOME_KILLED : OUTCOME_EXITED;
}
