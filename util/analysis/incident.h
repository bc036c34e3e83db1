/* SPDX-License-Identifier: GPL-2.0-only */
/* A bundle and what is concluded from it, in two steps of rising cost. details.h is a third. */
#ifndef SEGVMON_ANALYSIS_INCIDENT_H
#define SEGVMON_ANALYSIS_INCIDENT_H

#include "analysis/diagnose.h"
#include "analysis/outcome.h"
#include "analysis/scripts.h"
#include "analysis/signature.h"
#include "model/record.h"

struct incident {
	struct crash crash;
	struct symbols *symbols;

	/* incident__open() */
	struct ending ending;

	/* incident__explain() */
	struct stack stack, culprit_stack;
	struct peers peers;
	struct scripts scripts;
	struct exception exception;
	struct facts facts;
	struct diagnosis diagnosis;
	bool message_is_hearsay; /* libc's is from the last words, which another run may lack */
	struct signature signature;
};

/*
 * Decodes a bundle, which must outlive @incident, and settles its outcome. Returns
 * NULL or what is wrong with it. Either way call incident__exit(), before the next.
 */
const char *incident__open(struct incident *incident, struct symbols *symbols,
			   const struct record *record);
/* Only a number for where it crashed, in place of incident__explain(). It costs much less. */
u64 incident__locate(struct incident *incident);
/* The stacks by function, the cause and the signature of a crash. @streamed must outlive it. */
void incident__explain(struct incident *incident, const struct streamed_faults *streamed);
void incident__exit(struct incident *incident);

static inline enum outcome incident__outcome(const struct incident *incident)
{
	return incident->ending.lead.outcome;
}

static inline const struct crashed_thread *incident__thread(const struct incident *incident)
{
	return incident->ending.lead.thread;
}

/* The one that began it. Not for OUTCOME_HANDLED. */
static inline const struct delivery *incident__signal(const struct incident *incident)
{
	return incident->ending.lead.signals[0];
}

/* The crashed thread's interpreted frames. Never NULL. */
static inline const struct script *incident__script(const struct incident *incident)
{
	return scripts__of(&incident->scripts, incident__thread(incident)->tid);
}

/* The process as it was at @tai. */
static inline struct view incident__view(const struct incident *incident, u64 tai)
{
	return (struct view){ incident->symbols, &incident->crash, &incident->crash.space, tai };
}

/* The function that stands for it in a group. For the caller to free. */
char *incident__name_place(const struct incident *incident);
/* The CPU of the fault, which the delivery may not be on. */
u32 incident__cpu(const struct incident *incident);

#endif
