/* SPDX-License-Identifier: GPL-2.0-only */
/* Which threads of a process wait for which, and whether they are in a deadlock. */
#ifndef SEGVMON_ANALYSIS_PROCESS_WAITS_H
#define SEGVMON_ANALYSIS_PROCESS_WAITS_H

#include "code/symbols.h"
#include "model/report.h"

struct deadlocked {
	const struct thread *thread;
	struct stack stack; /* empty but for the first few */
};

struct waits {
	const struct snapshot *snapshot;
	struct hashmap by_ns_tid, by_exit_futex;
	/* Each waits, with no timeout, for the next; and the last for the first. */
	VEC(struct deadlocked) deadlock;
};

/* Of several deadlocks, it finds the one that holds up @lead, if any does. */
void waits__init(struct waits *waits, const struct view *view, const struct thread *lead);
void waits__exit(struct waits *waits);
/* The thread that @thread waits for, or NULL. @kind may be NULL. */
const struct thread *waits__awaited(const struct waits *waits, const struct thread *thread,
				    enum wait_kind *kind);

/* These two are for the caller to free. The first is NULL if the thread waits for none. */
char *waits__describe(const struct waits *waits, const struct thread *thread);
char *waits__describe_deadlock(const struct waits *waits);

#endif
