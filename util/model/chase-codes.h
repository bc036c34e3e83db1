/* SPDX-License-Identifier: GPL-2.0-only */
/* The numbers of a chase that the preloaded library, BPF and recordings share. None may change. */
#ifndef SEGVMON_MODEL_CHASE_CODES_H
#define SEGVMON_MODEL_CHASE_CODES_H

#include <linux/types.h>

/* Each word of a new block holds its own address under this tag, which no CPU takes. */
#define UNSET_TAG  (0xa5a5ULL << 48)
#define UNSET_MASK (0xffffULL << 48)

enum guarded_flag {
	GUARDED_FREED = 1 << 0,
	GUARDED_BY_REALLOC = 1 << 1, /* that is what freed it */
	GUARDED_REUSED = 1 << 2, /* the pool has come round, so an older block had its address */
};

enum chase_flag {
	GUARDS_ON = 1 << 0,
	GUARDS_MISALIGN = 1 << 1, /* blocks may have less alignment than malloc() promises */
	GUARDS_ALL_SIZES = 1 << 2,
	RUN_OF_CHASE = 1 << 3, /* of `segvmon chase`, with guards or without */
};

/* Why the library has called abort(). */
enum complaint {
	COMPLAINT_NONE,
	COMPLAINT_BAD_FREE, /* of the address */
	COMPLAINT_MARGIN, /* the byte at the address, beside a block, has been written */
};

/* What is not known is zero. */
struct chase_roots {
	__u64 heap_start, stack_start; /* a lead counts from these */
	__u64 flags; /* enum chase_flag */
	__u64 pool_start, pool_end;
	__u64 complaint, complaint_address;
};

#endif
