/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The log of frees, which the preloaded library keeps in its process and the BPF programs read at
 * a crash. It is a table by address, so a free is forgotten only when another takes its slot.
 */
#ifndef SEGVMON_HEAP_SHIM_LOG_H
#define SEGVMON_HEAP_SHIM_LOG_H

#include <linux/types.h>

#define SHIM_LIBRARY "libsegvmon-heap.so"
/* The library may be of another release than the recorder, so this changes with the layout. */
#define SHIM_MAGIC 0x3170616568766773ULL

#define LOG_SLOTS	 65536ULL
#define LOGGED_STACK	 320
#define BLOCK_ALIGN	 16ULL
#define LOG_STRIPE_SHIFT 20

/* A tag is a block's address, with one of these in its low bits. */
enum tag_state {
	TAG_FREED,
	TAG_REUSED,
	TAG_BEING_WRITTEN,
	TAG_STATE_MASK,
};

struct free_entry {
	__u64 address;
	__u64 witness; /* as in struct logged_free */
	__u64 tai;
	__u64 ip, sp, fp; /* of the caller */
	__u32 tid; /* in its own namespace */
	__u16 stack_size;
	__u16 flags; /* enum free_flag */
	__u64 reserved;
	__u8 stack[LOGGED_STACK];
};

struct free_log {
	__u64 tags[LOG_SLOTS];
	struct free_entry entries[LOG_SLOTS];
};

struct shim_state {
	__u64 log; /* the address of a struct free_log, or 0 */
	__u64 flags; /* enum free_log_flag */
	struct free_entry first_of_two; /* of the last block that was freed twice */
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
