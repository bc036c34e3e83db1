/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU's own counter, which is cheaper to read than any clock. */
#ifndef SEGVMON_ARCH_TICKS_H
#define SEGVMON_ARCH_TICKS_H

#include <linux/types.h>

#ifdef __x86_64__
#define TICKS_IN_A_MOMENT 16384 /* 3 to 8 us, which is less than any fork takes */

static inline __u64 read_ticks(void)
{
	return __builtin_ia32_rdtsc();
}
#else
#error "segvmon records only on x86-64"
#endif

#endif
