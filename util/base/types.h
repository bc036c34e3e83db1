/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel-style integer names and the few macros that every file wants. */
#ifndef SEGVMON_BASE_TYPES_H
#define SEGVMON_BASE_TYPES_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

/* A number that may not be known. */
struct optional {
	u64 value;
	bool known;
};

static inline struct optional known_value(u64 value)
{
	return (struct optional){ value, true };
}

#define KiB 1024ULL
#define MiB (1024 * KiB)
#define GiB (1024 * MiB)

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

#define ARRAY_SIZE(a)	   (sizeof(a) / sizeof((a)[0]))
#define min(a, b)	   ((a) < (b) ? (a) : (b))
#define max(a, b)	   ((a) > (b) ? (a) : (b))
#define clamp(x, low, top) min(max(x, low), top)
#define round_up(x, to)	   (((x) + (to)-1) / (to) * (to))
#define compare(a, b)	   (((a) > (b)) - ((a) < (b)))

#define __printf(f, a) __attribute__((format(printf, f, a)))
#define __noreturn     __attribute__((noreturn))
#define __maybe_unused __attribute__((unused))

#endif
