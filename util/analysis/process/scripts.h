/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interpreted frames of a crash's threads. They are read by the layout of the version that
 * the interpreter's binary has.
 */
#ifndef SEGVMON_ANALYSIS_PROCESS_SCRIPTS_H
#define SEGVMON_ANALYSIS_PROCESS_SCRIPTS_H

#include "code/symbols.h"
#include "runtimes/script.h"

struct scripts {
	const struct snapshot *snapshot;
	const struct interpreter *interpreter; /* NULL if there is no sign of one */
	u32 version; /* 0 if unknown */
	struct script *of_threads; /* in their order; NULL if the version is not understood */
	const struct stack *crashed;
	struct view view;
};

/* @stack is the crashed thread's. */
void scripts__init(struct scripts *scripts, const struct view *view, const struct stack *stack);
void scripts__exit(struct scripts *scripts);
/* Never NULL, but it may be empty. It is decoded on first use. */
const struct script *scripts__of(const struct scripts *scripts, const struct thread *thread);
/* Less the frames that a runtime wrote, since whether those are kept depends on where they went. */
const struct script *scripts__for_signature(const struct scripts *scripts,
					    const struct thread *thread);

static inline bool scripts__version_is_known(const struct scripts *scripts)
{
	if (scripts->interpreter->knows)
		return scripts->interpreter->knows(scripts->version);
	return scripts->version >= scripts->interpreter->oldest &&
	       scripts->version <= scripts->interpreter->newest;
}

#endif
