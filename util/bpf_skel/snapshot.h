/* SPDX-License-Identifier: GPL-2.0-only */
/* What the iterators of snapshot.bpf.c write. That of the mappings writes a struct mapping each. */
#ifndef SEGVMON_SNAPSHOT_H
#define SEGVMON_SNAPSHOT_H

#include "context-samples.h"

struct live_thread {
	struct thread_entry entry;
	struct regs regs; /* as it last entered the kernel */
	__u64 thread_pointer;
	__u64 nr_switches;
	__u32 local_tid;
	__u32 is_on_cpu;

	/* Of its process. With no memory, as for a zombie, the ranges are zeros. */
	__u64 start_time, start_boottime;
	__u64 arguments[2], environment[2];
	__u32 pid, ns_pid, parent_pid;
	__u32 flags; /* a victim's */
	char hostname[HOSTNAME_LEN];
};

#endif
