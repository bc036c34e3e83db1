/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU's own counter, which is cheaper to read than any clock. */
#ifndef SEGVMON_ARCH_TICKS_H
#define SEGVMON_ARCH_TICKS_H

#include <linux/types.h>

/* A moment is 3 to 8 us, which is less than any fork takes. */
#ifdef __x86_64__
static inline __u64 read_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

static inline __u64 ticks_in_a_moment(void)
{
	return 16384;
}
#else
static inline __u64 read_ticks(void)
{
	__u64 ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

static inline __u64 ticks_in_a_moment(void)
{
	__u64 frequency;

	__asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
	return frequency >> 18;
}
#endif

#endif
