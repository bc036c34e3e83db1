/* SPDX-License-Identifier: GPL-2.0-only */
/* The little that is read from /proc. */
#ifndef SEGVMON_BASE_PROC_H
#define SEGVMON_BASE_PROC_H

#include "base/vec.h"

struct proc_stat {
	char comm[16];
	char state;
	u32 parent;
	u64 faults; /* minor and major, of all its threads */
};

struct pids {
	VEC(u32) list;
};

/* Whether /proc is mounted for our own pid namespace. */
bool proc_is_ours(void);
bool proc_stat__read(u32 pid, struct proc_stat *stat);
/* The number after @key, such as "Tgid:", in a task's status file; or 0. */
u64 proc_status_number(u32 pid, const char *key);
/* As a mask, with bit N-1 for signal N. */
u64 proc_ignored_signals(u32 pid);
/* Whether it has been sent a signal that ends it, and has not ended yet. */
bool proc_is_doomed(u32 pid);
/* Appends the numeric names in a directory such as /proc. */
void proc__list(const char *directory, struct pids *pids);
bool pids__has(const struct pids *pids, u32 pid);

#endif
