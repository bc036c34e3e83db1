/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Puts the blocks that SEGVMON_CHASE chooses between guard pages. It waits for no lock, so it is
 * safe across a fork. A block that cannot be guarded is left to the real allocator.
 */
#ifndef SEGVMON_HEAP_SHIM_GUARDS_H
#define SEGVMON_HEAP_SHIM_GUARDS_H

#include <unistd.h>
#include "heap_shim/pool.h"
#include "heap_shim/shim.h"

extern struct guard_pool pool;
/* No other sizes need a look: from the first, as many as the second. */
extern size_t guards__least, guards__nr_sizes;

static inline bool guards__are_on(void)
{
	return __builtin_expect(pool.roots.flags != 0, 0);
}

static inline bool guards__have(const void *block)
{
	return (__u64)block - pool.roots.pool_start < pool.roots.pool_end - pool.roots.pool_start;
}

#define complain(text) ((void)!write(STDERR_FILENO, "segvmon: " text "\n", sizeof(text) + 9))

struct request {
	size_t size;
	size_t alignment; /* or 0 */
	bool is_zeroed;
};

void guards__start(void);
/* NULL if the block is not to be guarded. */
void *guards__allocate(struct request request, struct caller caller);
#define GUARDED(size, ...)                                                              \
	((size)-guards__least < guards__nr_sizes ?                                      \
		 guards__allocate((struct request){ size, __VA_ARGS__ }, THIS_CALLER) : \
		 NULL)
/* These two abort unless @block is one in use; the first also if its margins were written. */
void guards__free(void *block, struct caller caller, __u32 flags);
size_t guards__size_of(const void *block);
/* A guarded block to take the place of @old, which is of either kind; or NULL. */
void *guards__replace(const void *old, size_t size, struct caller caller);

/* In pool.c: the pages and the records. */

/* Returns false if there is no room for it. */
bool pool__start(__u64 memory);
/* A record whose pages, @size bytes between the guards, are zeros; or NULL. */
struct guard_record *pool__take(size_t size);
/* Takes the pages away, and lets the record be used again in its turn. */
void pool__give_back(struct guard_record *record);
/* The record that was last given the page of @address, or NULL. */
struct guard_record *pool__find(const void *address);
/* How many blocks are in use, and how many records have ever been. */
__u64 pool__nr_live(void);
__u64 pool__nr_records(void);
/* No system call is made from now on. Returns false if that was so already. */
bool pool__stop(void);
/* Whether @address is in any of its mappings. */
bool pool__owns(__u64 address);

enum record_state { RECORD_IDLE, RECORD_BUSY, RECORD_LIVE, RECORD_CHECKED };

static inline bool guard_record__turn(struct guard_record *record, __u32 from, __u32 to)
{
	return __atomic_compare_exchange_n(&record->state, &from, to, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

#endif
