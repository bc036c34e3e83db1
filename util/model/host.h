/* SPDX-License-Identifier: GPL-2.0-only */
/* The recording machine, and the options in force. */
#ifndef SEGVMON_MODEL_HOST_H
#define SEGVMON_MODEL_HOST_H

#include "base/types.h"

#define CPU_FEATURE_WORDS 12

enum host_flag {
	HOST_NO_FAULTS = 1 << 0,
	HOST_ALL_FAULTS = 1 << 1,
	HOST_LBR = 1 << 2,
	HOST_STREAM = 1 << 3, /* forks, execs and exits are in event blocks */
	HOST_NO_HISTORY = 1 << 4, /* nothing was watching the process before this moment */
};

enum source_kind { SOURCE_RECORDING, SOURCE_CORE, SOURCE_SNAPSHOT, NR_SOURCES };

struct host {
	const struct arch *arch;
	u32 page_size;
	u64 recording; /* equal in all the files of one run */
	u64 stepped_back; /* the sum of the clock's backward steps in that run */
	s32 tai_offset; /* TAI less UTC, in seconds */
	u32 flags;
	u32 stack_size;
	u32 code_bits; /* of a return address, below its signature; 0 if it never has one */
	u32 cpu_features[CPU_FEATURE_WORDS]; /* the architecture's own */
	enum source_kind source; /* only to be shown */
	char name[72];
	char kernel[72];
	char cpu[56];
	char version[40];
	char lbr_status[128]; /* why there is no LBR */
};

static inline u64 host__utc(const struct host *host, u64 tai)
{
	return tai - (u64)host->tai_offset * NSEC_PER_SEC;
}

static inline u64 host__page_of(const struct host *host, u64 address)
{
	return address & ~(u64)(host->page_size - 1);
}

/* A return address without its signature. */
static inline u64 host__unsigned(const struct host *host, u64 word)
{
	return host->code_bits && host->code_bits < 64 ? word & ((1ULL << host->code_bits) - 1) :
							 word;
}

/* Where the C libraries keep a thread's first keys and locals, from its thread pointer. */
struct pthread_layout {
	s32 glibc_keys; /* or the highest place to look */
	u32 nr_glibc_places;
	s32 musl_thread;
	u32 musl_keys; /* a pointer, in that */
	u32 reach; /* a pthread_t is less than this below the thread pointer */
	s32 locals;
	u32 nr_locals; /* in words */
};

struct clock_step {
	u64 before, after;
};

#endif
