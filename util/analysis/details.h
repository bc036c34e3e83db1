/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is shown of a crash beyond its verdict. It takes DWARF, and changes no verdict. */
#ifndef SEGVMON_ANALYSIS_DETAILS_H
#define SEGVMON_ANALYSIS_DETAILS_H

#include "analysis/gaps.h"

struct named_fault {
	struct page_fault fault;
	struct frame site;
	const char *mapping; /* or NULL */
};

struct named_branch {
	struct frame from, to;
};

enum lbr_state {
	LBR_RECORDED,
	LBR_UNAVAILABLE, /* the host says why */
	LBR_WIPED,
	LBR_NO_SNAPSHOT,
	LBR_OF_SENDER,
};

/* Another signal of the same crash that has a stack of its own. */
struct related_signal {
	enum { RELATED_ROUTINE, RELATED_IN_HANDLER, RELATED_OTHER_THREAD } role;
	const struct thread *thread;
	const struct delivery *signal;
	struct stack stack;
};

struct details {
	const struct analysis *analysis;
	bool is_brief;
	struct stack stack, culprit_stack; /* with their lines, and the calls that were inlined */
	VEC(struct stack) threads; /* likewise, one for each of the analysis's peers */
	VEC(struct related_signal) related;
	VEC(struct named_fault) faults; /* oldest first */
	VEC(struct named_branch) branches;
	enum lbr_state lbr_state;
	VEC(struct event) timeline;
	struct gaps gaps;
	char *source_line;
};

/* @analysis has been explained. @nr_faults is how many to list, or 0 for those in its record. */
void details__init(struct details *details, const struct analysis *analysis, size_t nr_faults);
/* Only the stacks, and not the lines of the runtimes' libraries, whose DWARF is slow to unpack. */
void details__init_brief(struct details *details, const struct analysis *analysis);
void details__exit(struct details *details);
/* The frame whose source line is shown. */
const struct frame *details__place(const struct details *details);

#endif
