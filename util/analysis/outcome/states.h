/* SPDX-License-Identifier: GPL-2.0-only */
/* The state machine that takes a thread from how it ended to its outcome. */
#ifndef SEGVMON_ANALYSIS_OUTCOME_STATES_H
#define SEGVMON_ANALYSIS_OUTCOME_STATES_H

#include "analysis/outcome/outcome.h"

/* A thread's end, and the handlers that it was or may have been in, innermost first. */
struct thread_end {
	const struct thread *thread;
	const struct arch *arch;
	const struct delivery *at[MAX_SIGNALS];
	size_t nr;
	const struct delivery *doubtful[MAX_SIGNALS];
	size_t nr_doubtful;
	bool inferred;
};

enum outcome thread_end__judge(const struct thread_end *end);

#endif
