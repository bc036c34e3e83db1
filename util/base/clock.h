/* SPDX-License-Identifier: GPL-2.0-only */
/* Clocks, in nanoseconds. */
#ifndef SEGVMON_BASE_CLOCK_H
#define SEGVMON_BASE_CLOCK_H

#include <time.h>
#include "base/types.h"

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#define tai_ns()       clock_ns(CLOCK_TAI)
#define monotonic_ns() clock_ns(CLOCK_MONOTONIC)
/* The monotonic clock as of the kernel's last tick, at a fifth of the cost. */
#define coarse_ns() clock_ns(CLOCK_MONOTONIC_COARSE)

/* TAI less UTC, in seconds. 0 until something sets it. */
static inline s32 tai_offset(void)
{
	u64 utc = clock_ns(CLOCK_REALTIME);

	return (s32)((tai_ns() - utc + NSEC_PER_SEC / 2) / NSEC_PER_SEC);
}

#endif
