/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Deaths by exit. BPF knows only their symptoms. For each of those, a runtime's file in this folder
 * tells whether the program gave up, and then where and with what words.
 */
#ifndef SEGVMON_ANALYSIS_EXITS_EXITS_H
#define SEGVMON_ANALYSIS_EXITS_EXITS_H

#include "analysis/outcome/outcome.h"
#include "analysis/process/goroutines.h"
#include "runtimes/exception.h"

struct exit_kind {
	/* @stack is that of the exit. Returns OUTCOME_EXITED, _HANDLED or _UNDECIDED. */
	enum outcome (*judge)(const struct view *view, const struct stack *stack);
	/* Fills in @exception, and makes @stack the one that shows the bug, if that can be had. */
	void (*explain)(const struct view *view, struct stack *stack, struct exception *exception);
};

extern const struct exit_kind rust_exit, go_exit, sanitizer_exit;

/* Reads from memory a message that is not in the last words, as after a long dump into a pipe. */
void go__recover_message(const struct view *view, const struct thread *thread,
			 const struct stack *stack, struct exception *exception);

/* If all goroutines are asleep, or a test is too slow, makes @stack that of the stuck one. */
void go__turn_to_what_is_stuck(const struct view *view, const struct goroutines *goroutines,
			       struct stack *stack);

/* For an exit that comes long after the bug: whoever happened to call it is innocent. */
static inline void stack__acquit(struct stack *stack)
{
	vec__for_each(frame, &stack->frames)
		frame->role = ROLE_RUNTIME;
}

/* NULL if the snapshot has no symptom of one. */
static inline const struct exit_kind *snapshot__exit_kind(const struct snapshot *snapshot)
{
	switch (snapshot->context.symptom) {
	case SYMPTOM_RUST_STATUS:
		return &rust_exit;
	case SYMPTOM_GO_EXIT:
		return &go_exit;
	case SYMPTOM_SANITIZER_EXIT:
		return &sanitizer_exit;
	default:
		return NULL;
	}
}

#endif
