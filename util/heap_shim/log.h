/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The log of frees, which the preloaded library keeps in its process and the BPF programs read at
 * a crash. Entries are taken from a ring, which is quick to write. A table of tags finds them by
 * address, and a block that is freed over and over keeps its entry, so it pushes out no other.
 * Deep stacks for all of them would cost too much, so only the latest go on in a smaller ring.
 */
#ifndef SEGVMON_HEAP_SHIM_LOG_H
#define SEGVMON_HEAP_SHIM_LOG_H

#include <linux/types.h>

#define SHIM_LIBRARY "libsegvmon-heap.so"
/* The library may be of another release than the recorder, so this changes with the layout. */
#define SHIM_MAGIC 0x3270616568766773ULL

#define LOG_ENTRIES	 65536ULL
#define LOG_SLOTS	 131072ULL
#define LOGGED_STACK	 256
#define DEEP_STACKS	 4096ULL
#define DEEP_STACK	 2016
#define BLOCK_ALIGN	 16ULL
#define LOG_STRIPE_SHIFT 21

/* A tag is a block's address, below the number of its entry. */
#define TAG_ENTRY_SHIFT	 48
#define TAG_ADDRESS_MASK ((1ULL << TAG_ENTRY_SHIFT) - 1)
#define TAG_REUSED	 1ULL /* the block has been handed out again */

#define FREE_UNDONE 0x8000 /* beside those of enum free_flag: the entry is void */

struct free_entry {
	__u64 address; /* odd while the rest is being written */
	__u64 check_word; /* as in struct logged_free */
	__u64 tai;
	__u64 ip, sp, fp; /* of the caller */
	__u32 tid; /* in its own namespace */
	__u16 stack_size;
	__u16 flags; /* enum free_flag */
	__u64 serial; /* of its deep stack, or 0 */
	__u8 stack[LOGGED_STACK];
};

/* What follows an entry's stack. */
struct deep_stack {
	__u64 serial; /* once it is written; it lies at that, modulo DEEP_STACKS */
	__u64 size;
	__u64 reserved[2]; /* for whole cache lines */
	__u8 bytes[DEEP_STACK];
};

struct free_log {
	__u64 tags[LOG_SLOTS];
	struct free_entry entries[LOG_ENTRIES];
	struct deep_stack deep_stacks[DEEP_STACKS];
};

enum noted_free {
	NOTED_FIRST_OF_TWO, /* of the last block that was freed twice */
	NOTED_LINK_WRITTEN, /* of the last that was handed out with a bad link */
	NR_NOTED_FREES,
};

struct shim_state {
	__u64 log; /* the address of a struct free_log, or 0 */
	__u64 flags; /* enum free_log_flag */
	__u64 guards; /* the address of a struct guard_pool, or 0 */
	struct free_entry noted[NR_NOTED_FREES];
};

/* The library's thread-local storage, by which it is found. */
struct shim_locals {
	__u64 magic;
	__u64 state; /* the address of the struct shim_state */
	__u64 last_freed;
};

/* Neighbours get neighbouring slots, which suits the cache. Arenas, being aligned, are shifted. */
static inline __u64 log_slot_of(__u64 address)
{
	return (address / BLOCK_ALIGN + (address >> LOG_STRIPE_SHIFT) * 40503) % LOG_SLOTS;
}

#endif
