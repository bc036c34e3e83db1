/* SPDX-License-Identifier: GPL-2.0-only */
/* A snapshot and what is concluded from it, in two steps. report/build.h is a third. */
#ifndef SEGVMON_ANALYSIS_ANALYSIS_H
#define SEGVMON_ANALYSIS_ANALYSIS_H

#include "analysis/causes/diagnose.h"
#include "analysis/identity/signature.h"
#include "analysis/outcome/outcome.h"
#include "analysis/process/goroutines.h"
#include "analysis/process/scripts.h"
#include "model/record.h"

struct analysis {
	struct snapshot snapshot;
	struct symbols *symbols;

	/* analysis__open() */
	struct ending ending;
	struct delivery position; /* where the lead thread is, if it has taken no signal */

	/* analysis__explain() */
	struct stack stack, culprit_stack;
	struct waits waits;
	struct scripts scripts;
	struct goroutines goroutines;
	struct exception exception;
	struct facts facts;
	struct diagnosis diagnosis;
	bool message_is_from_stderr; /* libc's is from the last words, which another run may lack */
	struct signature signature;
};

/*
 * Decodes a record, which must outlive @analysis, and settles its outcome. Whether or not it
 * fails, call analysis__exit(), before the next.
 */
int analysis__open(struct analysis *analysis, struct symbols *symbols, const struct record *record,
		   const char **why);
/* The second half of that, for a snapshot that the caller has put in place. */
void analysis__settle(struct analysis *analysis);
/* Only a number for where it crashed, in place of analysis__explain(). It costs much less. */
u64 analysis__locate(struct analysis *analysis);
/* The stacks by function, the cause and the signature of a crash. @streamed must outlive it. */
void analysis__explain(struct analysis *analysis, const struct streamed_faults *streamed);
void analysis__exit(struct analysis *analysis);

static inline enum outcome analysis__outcome(const struct analysis *analysis)
{
	return analysis->ending.lead.outcome;
}

static inline const struct thread *analysis__thread(const struct analysis *analysis)
{
	return analysis->ending.lead.thread;
}

/* The one that began it. Not for OUTCOME_HANDLED. */
static inline const struct delivery *analysis__signal(const struct analysis *analysis)
{
	return analysis->ending.lead.signals[0];
}

/* Whether the program gave up by an exit, with no signal before it. */
static inline bool analysis__is_exit(const struct analysis *analysis)
{
	return analysis->snapshot.context.symptom && !analysis__signal(analysis)->signo;
}

/* Whether it was killed, with no thread having crashed. */
static inline bool analysis__is_hang(const struct analysis *analysis)
{
	return analysis__signal(analysis) == &analysis->position && analysis->position.signo;
}

/* Whether page faults and map changes were recorded, and bear on how it ended. */
static inline bool analysis__has_history(const struct analysis *analysis)
{
	return !(analysis->snapshot.host.flags & HOST_NO_HISTORY) && !analysis__is_exit(analysis) &&
	       !analysis__is_hang(analysis);
}

/* The crashed thread's interpreted frames. Never NULL. */
static inline const struct script *analysis__script(const struct analysis *analysis)
{
	return scripts__of(&analysis->scripts, analysis__thread(analysis));
}

/* The process as it was at @tai. */
static inline struct view analysis__view(const struct analysis *analysis, u64 tai)
{
	return (struct view){ analysis->symbols, &analysis->snapshot, &analysis->snapshot.space,
			      tai };
}

/* The CPU of the fault, which the delivery may not be on. */
u32 analysis__cpu(const struct analysis *analysis);

#endif
