/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from copied memory whether glibc holds a block as free, and finds malloc's frames. */
#ifndef SEGVMON_RUNTIMES_GLIBC_HEAP_H
#define SEGVMON_RUNTIMES_GLIBC_HEAP_H

#include "model/frame.h"
#include "model/snapshot.h"

#define GLIBC_NEWEST 43

struct glibc_heap {
	const struct snapshot *snapshot;
	const struct memory *memory;
	u32 release; /* 36 for 2.36; 0 if its library does not tell */
	bool is_in_use; /* by the program, with a layout that is known */
	u64 key; /* what marks the blocks in any thread's cache; 0 if none was seen */
};

enum block_state {
	BLOCK_NOT_SEEN_FREE,
	/* These are exact. */
	BLOCK_IN_CACHE,
	BLOCK_IN_FAST_BIN,
	BLOCK_IN_BIN,
	/* These are not. */
	BLOCK_LOOKS_CACHED, /* it has a link and something like a key, which is not known */
	BLOCK_IN_TOP, /* where memory that was never handed out is too */
	BLOCK_LOGGED, /* by --heap; glibc_heap__examine() never says this */
};

struct heap_block {
	u64 address;
	u64 size; /* that can be used; in a bin, with any neighbours that it has been merged with */
	enum block_state state;
	u32 overwritten; /* how many of its first bytes the allocator has used */
};

/* A link of a free list that leads to no block. */
struct bad_link {
	u64 size; /* that can be used of the list's blocks; 0 if there is no such link */
	u64 target;
	u64 block; /* that has it; 0 if it is the head of the list by now */
	enum block_state state;
};

void glibc_heap__init(struct glibc_heap *heap, const struct snapshot *snapshot, u32 release);
/* The size is 0 if no block can begin at @address. */
struct heap_block glibc_heap__examine(const struct glibc_heap *heap, u64 address);
/* Whether a block may begin at @address, with the scrambled link of a free list in it. */
bool glibc_heap__has_link(const struct glibc_heap *heap, u64 address);
/* Whether the block is on the list of a bin, by the links alone. */
bool glibc_heap__is_linked(const struct glibc_heap *heap, u64 block);
/* In the crashed thread's cache, or its arena's fast bins. */
struct bad_link glibc_heap__find_bad_link(const struct glibc_heap *heap);
/* What can be used of a block with this header; 0 if it is none. */
u64 glibc_heap__usable_size(u64 header);
/* Whether that is where free() looks for the arena of a chunk that claims to be a thread's. */
bool glibc_heap__is_start_of_heap(u64 address);

static inline bool block_state__is_exact(enum block_state state)
{
	return state == BLOCK_IN_CACHE || state == BLOCK_IN_FAST_BIN || state == BLOCK_IN_BIN;
}

struct allocator_function {
	const char *name;
	bool takes_block;
};

/* By its symbol, mangled or not; NULL if it is no way into the allocator. */
const struct allocator_function *allocator_function__find(const char *symbol);
/* Whether an abort with this message is the allocator's. Takes NULL. */
bool glibc__reports_heap(const char *message);
/* Whether an abort with this message is for damage that was done before the call. */
bool glibc__reports_damage(const char *message);

#endif
