/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes a snapshot of a process that goes on running: its threads, its mappings and its stacks.
 * It only copies. The rest of the memory is for the sandbox to read.
 */
#ifndef SEGVMON_SOURCE_LIVE_H
#define SEGVMON_SOURCE_LIVE_H

#include "capture/probe.h"
#include "source/dump.h"

struct live_process {
	struct snapshot snapshot;
	u32 pid;
	u32 via; /* a thread by which /proc has its memory, since the first may have ended */
	int memory; /* /proc's, or -1 */
	struct range arguments, environment;
	struct snapshot_bpf *probe;
	VEC(u8 *) stacks;
	u64 stack_limit;
};

/* It logs a failure. Either way, call live_process__exit(). */
int live_process__take(struct live_process *live, u32 pid);
void live_process__exit(struct live_process *live);
/* Whether it has ended or run exec since then, so that its memory can no longer be read. */
bool live_process__has_gone(const struct live_process *live);
/* The very file that is mapped, wherever its path leads now. */
int live_process__open_module(const struct live_process *live, const struct module *module,
			      struct stat *st);

/* For live-threads.c. @list is of struct live_thread, from before the mappings were read. */
void live_process__add_threads(struct live_process *live, const struct buffer *list);

#endif
