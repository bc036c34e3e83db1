/* SPDX-License-Identifier: GPL-2.0-only */
/* What the heap shows of a crash, and why libc gave up. It is only data. */
#ifndef SEGVMON_ANALYSIS_FAULT_HEAP_FACTS_H
#define SEGVMON_ANALYSIS_FAULT_HEAP_FACTS_H

#include "model/heap.h"
#include "runtimes/glibc-fortify.h"
#include "runtimes/glibc-heap.h"

struct link;

#define MAX_DAMAGE 64
#define MAX_OWNER  160

/* A block that the bad value, or a pointer on the way to it, was read from. */
struct freed_read {
	struct heap_block block; /* its state says whether there is one */
	u64 address; /* of the word */
	const struct link *link; /* NULL if the block was found by the value alone */
	bool is_allocators_word; /* the program never stored what it read */
	const struct logged_free *free; /* or NULL */
};

/* The call into the allocator that the thread is in. */
struct allocator_call {
	const struct allocator_function *function; /* NULL if it is in none */
	const struct frame *caller; /* or NULL */
	bool has_failed; /* the allocator itself has faulted or aborted, in whatever function */
	bool is_deep; /* beyond the function's own code, which checks its argument */
	bool is_reentered; /* from a signal handler that interrupted another */
};

enum damage_kind {
	DAMAGE_NONE,
	DAMAGE_UNPLACED, /* no block can be blamed */
	DAMAGE_OVERFLOW, /* the block was written past its end */
	DAMAGE_UNDERFLOW, /* it was written before its start */
	DAMAGE_AFTER_FREE,
	DAMAGE_TOP, /* the size of the heap's top is a little off, and malloc has gone on with it */
};

/* A word of the allocator's that is not as it left it, and the block that is suspected. */
struct damage {
	enum damage_kind kind;
	bool is_sure; /* no other kind of write would look the same */
	u64 word; /* its address; 0 if only a list's head shows that a link was written */
	struct heap_block block; /* as it is now. Its address or its size is 0 if not known. */
	u64 next_size; /* that can be used, of the block after that one; or 0 */
	u64 size_before; /* likewise of the one before, if that is suspected too; or 0 */
	u64 excess; /* how far past its end text was written, at least; or 0 */
	char owner[MAX_OWNER]; /* what the source calls a pointer to it: "req->path"; or empty */
	const struct logged_free *free; /* of the block, with DAMAGE_AFTER_FREE; or NULL */

	/* What was written, as far as can be told. */
	u64 address;
	u8 bytes[MAX_DAMAGE];
	size_t size;
	bool is_text, goes_on;
};

enum given_kind {
	GIVEN_UNKNOWN, /* or nothing is wrong with it */
	GIVEN_CONSTANT,
	GIVEN_GLOBAL,
	GIVEN_LOCAL,
	/* These are in the heap. */
	GIVEN_INSIDE, /* a block in use */
	GIVEN_FREED,
	GIVEN_IN_FREE_MEMORY,
};

/* What a free or a realloc that has failed was given. Each text may be empty. */
struct given_pointer {
	enum given_kind kind;
	u64 address; /* or 0 */
	char expression[MAX_OWNER];
	char object[MAX_OWNER]; /* the variable there; or one that points to the block's start */
	char text[MAX_DAMAGE / 2]; /* the first bytes that the binary has there */
	struct heap_block block;
};

/* A call that _FORTIFY_SOURCE has stopped. */
struct refused_write {
	const struct checked_function *function; /* NULL if there is none */
	char buffer[MAX_OWNER]; /* may be empty */
	struct optional size, needed;
};

/* A local that text runs out of, as far as the canary of its frame. */
struct overrun_array {
	char name[MAX_OWNER];
	u64 size; /* 0 if there is none */
	u64 length; /* of the text */
	char text[MAX_DAMAGE / 2]; /* how that begins */
};

struct heap_facts {
	struct glibc_heap glibc;
	bool is_unread; /* the value came from what may be a heap, of a kind that is not known */
	struct allocator_call call;
	struct freed_read read;
	struct damage damage;
	struct given_pointer given;
	struct refused_write refused;
	struct overrun_array overrun;
	/* The value was read from a block in use that is new since this free. */
	const struct logged_free *recycled;
	u64 stale_link; /* where the value lies as a free list's link, in a block not seen free */
	const struct logged_free *freeing; /* what the call in progress was given */
	const struct logged_free *first_of_two; /* of any block that has been freed twice */
};

static inline bool heap_facts__is_double_free(const struct heap_facts *heap)
{
	return heap->freeing && heap->first_of_two &&
	       heap->freeing->address == heap->first_of_two->address &&
	       heap->freeing->check_word >> 1 == heap->first_of_two->check_word >> 1;
}

#endif
