/* SPDX-License-Identifier: GPL-2.0-only */
/* A system call that took memory, or the right to use it, away. */
#ifndef SEGVMON_MODEL_CHANGE_H
#define SEGVMON_MODEL_CHANGE_H

#include "model/registers.h"
#include "model/space.h"

enum change_flag {
	CHANGE_WAS_FILE = 1 << 0, /* these two describe the first mapping in the range */
	CHANGE_WAS_WRITTEN = 1 << 1,
	CHANGE_SPANS = 1 << 2, /* the range goes on past that mapping */
	CHANGE_MAYBE = 1 << 3, /* an mremap, which may have grown in place */
	CHANGE_INHERITED = 1 << 4, /* an ancestor made it before the fork */
};

/* The call as it was made, which may have failed. */
struct map_change {
	u64 tai, start, end, ip;
	u32 pid, tid, ns_tid, cpu;
	enum call call;
	u32 flags;
	u32 prot, old_prot;
	char comm[COMM_LEN];
	struct registers regs; /* none is known once later changes have displaced its stack */
	struct region stack;
};

static inline bool change__covers(const struct map_change *change, u64 address)
{
	return address >= change->start && address < change->end;
}

static inline bool change__has_stack(const struct map_change *change)
{
	return change->regs.known;
}

/* The system call's name. */
const char *call__name(u64 call);
bool call__unmaps(u64 call);
bool call__sends_signal(u64 call);

#endif
