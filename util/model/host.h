/* SPDX-License-Identifier: GPL-2.0-only */
/* The recording machine and the options in force. Stored as is: see segvmon-file-format(5). */
#ifndef SEGVMON_MODEL_HOST_H
#define SEGVMON_MODEL_HOST_H

#include "base/cursor.h"

#define CPU_FEATURE_WORDS 12

enum host_flag {
	HOST_NO_FAULTS = 1 << 0,
	HOST_ALL_FAULTS = 1 << 1,
	HOST_LBR = 1 << 2,
	HOST_STREAM = 1 << 3, /* forks, execs and exits are in event blocks */
};

struct host {
	u64 recording; /* equal in all the files of one run */
	u64 stepped_back; /* the sum of the clock's backward steps in that run */
	s32 tai_offset; /* TAI less UTC, in seconds */
	u32 flags;
	u32 stack_size;
	u32 reserved;
	u32 cpu_features[CPU_FEATURE_WORDS];
	char name[72];
	char kernel[72];
	char cpu[56];
	char version[40];
	char lbr_status[128]; /* why there is no LBR */
};

bool host__decode(struct host *host, struct cursor *from);

static inline u64 host__utc(const struct host *host, u64 tai)
{
	return tai - (u64)host->tai_offset * NSEC_PER_SEC;
}

struct clock_step {
	u64 before, after;
};

/* What was not kept. A recording holds increments, so that files add up. */
struct counters {
	u64 lost_crashes, lost_faults, lost_other, late;
};

static inline void counters__add(struct counters *sum, const struct counters *more)
{
	sum->lost_crashes += more->lost_crashes;
	sum->lost_faults += more->lost_faults;
	sum->lost_other += more->lost_other;
	sum->late += more->late;
}

/* A process's recent activity, for `top`. Never written to a file. */
struct process_rate {
	u64 faults, handled; /* a second */
	u32 pid, reserved;
	char comm[16];
};

#endif
