/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a thread was still inside the handler of an earlier signal, or its Go panic. */
#ifndef SEGVMON_ANALYSIS_OUTCOME_HANDLERS_H
#define SEGVMON_ANALYSIS_OUTCOME_HANDLERS_H

#include "code/symbols.h"

enum whereabouts {
	OUTSIDE,
	WHEREABOUTS_UNKNOWN,
	INSIDE_INFERRED,
	INSIDE,
};

/* Two moments of one thread. */
struct handler_question {
	const struct snapshot *snapshot;
	const struct thread *thread;
	struct symbols *symbols;
	const struct delivery *earlier, *later;
	const struct stack *stack; /* unwound from the later one */
};

enum whereabouts handler_question__answer(const struct handler_question *question);
/* Whether the handler returned, and the same instruction was interrupted again at once. */
bool delivery__repeats(const struct delivery *later, const struct delivery *earlier,
		       const struct arch *arch);

#endif
