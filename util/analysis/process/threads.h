/* SPDX-License-Identifier: GPL-2.0-only */
/* Every thread of a crashed process in one list, with who waits for whom. */
#ifndef SEGVMON_ANALYSIS_PROCESS_THREADS_H
#define SEGVMON_ANALYSIS_PROCESS_THREADS_H

#include "analysis/outcome/outcome.h"

#define MAX_DEADLOCK_STACKS 64

enum wait_kind {
	WAITS_FOR_NOBODY,
	WAITS_FOR_MUTEX,
	WAITS_TO_JOIN,
};

struct peer {
	u32 tid, ns_tid;
	const char *comm;
	bool crashed;
	enum run_state state;
	s64 syscall;
	u64 exit_futex, thread_pointer;
	const struct registers *regs;
	const struct futex_wait *wait;
	const struct space *memory; /* that its stack is in */
	bool is_main, is_named; /* it has a name other than its process's */
	enum wait_kind wait_kind;
	const struct peer *waits_for; /* or NULL */
	struct stack stack; /* empty but for the first of those in the deadlock */
};

struct peers {
	VEC(struct peer) list; /* the one that crashed first, then the rest */
	/* Each waits, with no timeout, for the next; and the last for the first. */
	VEC(struct peer *) deadlock;
};

/* @ending is a crash. */
void peers__init(struct peers *peers, const struct view *view, const struct ending *ending);
void peers__exit(struct peers *peers);
/* Fills @stack, which must be empty. It stays so for a thread that was only listed. */
void peer__unwind(const struct peer *peer, const struct view *view, struct stack *stack);

#endif
