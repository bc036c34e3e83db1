/* SPDX-License-Identifier: GPL-2.0-only */
/* A bundle and all that is concluded from it, in three steps of rising cost. */
#ifndef SEGVMON_ANALYSIS_INCIDENT_H
#define SEGVMON_ANALYSIS_INCIDENT_H

#include "analysis/facts.h"
#include "analysis/formats.h"
#include "model/cause.h"
#include "model/limits.h"

enum outcome {
	OUTCOME_HANDLED, /* no crash after all */
	OUTCOME_KILLED,
	OUTCOME_EXITED,
};

struct named_fault {
	struct frame site;
	const char *mapping; /* or NULL */
};

struct named_branch {
	struct frame from, to;
};

struct incident {
	struct crash crash;
	u64 id; /* the caller's to set */

	/* incident__open() */
	enum outcome outcome;
	const struct delivery *signals[MAX_SIGNALS]; /* the one that began it, and what followed */
	size_t nr_signals;
	bool outcome_guessed;

	/* incident__explain() */
	struct stack stack;
	struct facts facts;
	struct cause cause;
	u64 signature;

	/* incident__detail() */
	VEC(struct named_fault) faults; /* one for each of the first signal's */
	VEC(struct named_branch) branches;
	const char *lbr_status;
	VEC(struct event) timeline;
	struct sentences gaps;
	char *source_line;
};

/* What lasts from one crash to the next. */
struct analyzer {
	struct symbols symbols;
	struct formats formats;
	struct hashmap sites; /* the verdict on the last full record of each, for the brief ones */
};

void analyzer__exit(struct analyzer *analyzer);

/*
 * Decodes a bundle, which must outlive @incident, and settles its outcome. Returns
 * NULL or what is wrong with it. Either way call incident__exit(), before the next.
 */
const char *incident__open(struct incident *incident, struct analyzer *analyzer, const void *data,
			   size_t size);
/* The stack by function, the cause and the signature. Not for OUTCOME_HANDLED. */
void incident__explain(struct incident *incident, struct analyzer *analyzer);
/* The rest, for which DWARF is read. */
void incident__detail(struct incident *incident, struct analyzer *analyzer);
void incident__exit(struct incident *incident);

static inline const struct signal *incident__signal(const struct incident *incident)
{
	return &incident->signals[0]->signal;
}

/* The CPU of the fault, which the delivery may not be on. */
u32 incident__cpu(const struct incident *incident);
/* The first frame outside the C and C++ runtimes; else the innermost. */
const struct frame *incident__place(const struct incident *incident);
const char *outcome__name(enum outcome outcome);

/* The steps, one file each. */
struct view incident__view(const struct incident *incident, struct analyzer *analyzer, u64 tai);
void incident__settle_outcome(struct incident *incident, struct analyzer *analyzer);
u64 incident__signature(const struct incident *incident);
void incident__list_gaps(struct incident *incident, struct analyzer *analyzer);

#endif
