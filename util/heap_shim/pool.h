/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pool of guarded blocks, as the BPF programs read it at a crash. Each block has pages of its
 * own between two guards, and a record. Addresses and records are both handed out in turn, so a
 * freed block stays inaccessible, and known, for as long as can be.
 */
#ifndef SEGVMON_HEAP_SHIM_POOL_H
#define SEGVMON_HEAP_SHIM_POOL_H

#include "../model/chase-codes.h"

#define GUARD_STACK 1976
#define OWNER_LIVE  (1U << 31)

struct guard_call {
	__u64 tai;
	__u64 ip, sp, fp; /* of the caller */
	__u32 tid; /* in its own namespace */
	__u32 stack_size;
	__u8 stack[GUARD_STACK];
};

struct guard_record {
	__u64 address, size;
	__u64 start, end; /* with the guards */
	__u32 flags; /* enum guarded_flag */
	__u32 state;
	__u64 nr_moves; /* by realloc(), that have led to this block */
	__u64 reserved[2]; /* for whole pages */
	struct guard_call allocated, freed;
};

struct guard_pool {
	struct chase_roots roots;
	__u64 page_shift;
	__u64 records;
	__u64 owners; /* a __u32 for each page: its record's number plus 1, and OWNER_LIVE */
};

/* A file of these, which this variable names, counts the blocks of all who share it. */
#define TALLY_VARIABLE "SEGVMON_CHASE_TALLY"
#define TALLY_SHARDS   64

struct guard_tally {
	__u64 guarded, unguarded;
	__u64 reserved[6]; /* for whole cache lines */
};

#endif
