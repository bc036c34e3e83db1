/* SPDX-License-Identifier: GPL-2.0-only */
/* What watch.bpf.c keeps of the writes to a word, in a map that the recorder has mapped. */
#ifndef SEGVMON_WATCH_H
#define SEGVMON_WATCH_H

#include "samples.h"

#define WATCH_RINGS  64 /* a process has the one at its pid, modulo this */
#define WATCH_HITS   8
#define WATCH_PIECE  512ULL
#define WATCH_PIECES 16

struct watch_hit {
	__u64 tai; /* 0 while the rest is being written */
	__u32 pid, tid, ns_tid;
	__u32 stack_size;
	char comm[COMM_LEN];
	struct regs regs;
	__u64 stack_start;
	__u8 stack[WATCH_PIECES][WATCH_PIECE];
};

struct watch_ring {
	__u64 nr_hits;
	struct watch_hit hits[WATCH_HITS];
};

#endif
