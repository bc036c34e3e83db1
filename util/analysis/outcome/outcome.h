/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Settles which of the handlers that might have been open a process really ended in,
 * and so whether it crashed. Missing evidence gives "undecided", and never "no".
 */
#ifndef SEGVMON_ANALYSIS_OUTCOME_OUTCOME_H
#define SEGVMON_ANALYSIS_OUTCOME_OUTCOME_H

#include "code/symbols.h"
#include "model/limits.h"

#define MAX_UNHANDLED (2 * MAX_SIGNALS)

enum outcome {
	OUTCOME_HANDLED, /* no crash after all */
	OUTCOME_UNDECIDED,
	OUTCOME_KILLED,
	OUTCOME_EXITED,
	OUTCOME_RUNNING, /* it was only looked at */
};

/* The story of one thread. */
struct chain {
	const struct thread *thread;
	enum outcome outcome;
	const struct delivery *signals[MAX_SIGNALS]; /* the one that began it, and what followed */
	size_t nr_signals;
	const struct delivery *routine; /* a signal whose handler it was in, by design; or NULL */
	bool inferred; /* that it was in a handler: no unwind showed that */
	bool may_have_begun_earlier; /* in a handler that is not in the chain */
};

/* Its handler faulted, and only a recording shows whether the first signal was routine. */
static inline bool chain__may_begin_with_routine(const struct chain *chain)
{
	return chain->nr_signals > 1 && chain->signals[1]->trap.kind &&
	       chain->signals[1]->ip != chain->signals[0]->ip &&
	       (chain->signals[chain->nr_signals - 1]->flags & SIGNAL_TRAP_INFERRED);
}

struct ending {
	struct chain lead; /* it has signals unless its outcome is OUTCOME_HANDLED */
	VEC(struct chain) others; /* threads that crashed later */
	/* The signals that went to a handler, and are not known to have been survived. */
	struct signal_site unhandled[MAX_UNHANDLED];
	size_t nr_unhandled;
};

void ending__settle(struct ending *ending, const struct snapshot *snapshot,
		    struct symbols *symbols);
void ending__exit(struct ending *ending);
/* The signal with which @thread crashed, or NULL. To raise it again for another is no crash. */
const struct delivery *ending__crash_of(const struct ending *ending, const struct thread *thread);

static inline bool outcome__is_crash(enum outcome outcome)
{
	return outcome == OUTCOME_KILLED || outcome == OUTCOME_EXITED;
}

static inline bool outcome__has_report(enum outcome outcome)
{
	return outcome__is_crash(outcome) || outcome == OUTCOME_RUNNING;
}

const char *outcome__name(enum outcome outcome);
/* Of a report, by its name, which may be NULL. */
enum outcome outcome__parse(const char *name);

#endif
