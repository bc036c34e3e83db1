/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --block. The target is traced, so each signal stops it until we let it go on,
 * which we do only after a drain. Job control sees none of these stops, and if we
 * are killed the kernel ends them.
 */
#ifndef SEGVMON_CAPTURE_BLOCK_H
#define SEGVMON_CAPTURE_BLOCK_H

#include <sys/types.h>
#include "base/proc.h"
#include "capture/skeleton.h"

struct held_thread {
	pid_t tid;
	int status;
};

struct block {
	VEC(struct held_thread) held;
	struct skeleton *skeleton;
	u64 signals; /* the watched ones */
	bool letting_go; /* each thread is detached at its next stop */
};

/*
 * Traces every thread of a process. Returns how many are new, or logs the error and returns a
 * negative errno.
 */
int block__seize(u32 pid, bool only_leader);
void block__exit(struct block *block);
/* Takes a stop that waitpid() reported. */
void block__hold(struct block *block, pid_t tid, int status);
/* Lets the held threads go on, calling @drain whenever one may need room. */
void block__resume(struct block *block, void (*drain)(void *arg), void *arg);

#endif
