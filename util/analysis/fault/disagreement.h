/* SPDX-License-Identifier: GPL-2.0-only */
/* Where two parts of a program disagree, in a way that explains its bad value. */
#ifndef SEGVMON_ANALYSIS_FAULT_DISAGREEMENT_H
#define SEGVMON_ANALYSIS_FAULT_DISAGREEMENT_H

#include "analysis/fault/bad-value.h"

/* On the layout of the struct that a value was read from. */
struct mismatch {
	const struct link *link; /* NULL if there is none */
	struct layout theirs;
	const struct module *module; /* that has those */
	const char *unit; /* its source file */
	u64 space; /* a hash of the namespace that both are in */
	struct optional value; /* of the member, where they have it */
	bool is_handed_over; /* the pointer is seen to come from them */
};

/* On how many arguments a function takes. */
struct missing_argument {
	const struct link *link; /* that it was taken for; NULL if there is none */
	struct handover handover;
	struct optional nr_passed;
	bool is_sure;
};

/* On whose function or variable a name means. */
struct interposition {
	const char *name; /* NULL if there is none */
	const struct module *loser, *winner;
	enum {
		COPIES_KEEP_OWN_STATE,
		COPIES_DIFFER_IN_LAYOUT,
		COPIES_DIFFER_IN_PARAMETERS,
		COPIES_DIFFER_IN_SIZE, /* they are variables */
	} how;
	const char *variable; /* that holds the state */
	bool is_sure;
};

struct disagreement {
	struct mismatch layout;
	struct missing_argument argument;
	struct interposition interposition;
};

/* @f has all down to its origin, and for each of these what the one before it finds. */
struct mismatch mismatch__find(const struct facts *f);
struct missing_argument missing_argument__find(const struct facts *f);
struct interposition interposition__find(const struct facts *f);

#endif
