/* SPDX-License-Identifier: GPL-2.0-only */
/* What guard pages and a watchpoint have shown of a process. */
#ifndef SEGVMON_MODEL_CHASE_H
#define SEGVMON_MODEL_CHASE_H

#include "model/chase-codes.h"
#include "model/heap.h"

#define MAX_GUARDED_BLOCKS 16

/* One that the crash's address, or a register, points to. */
struct guarded_block {
	u64 address, size;
	u64 start, end; /* of its pages, with the guards on both sides */
	u32 flags; /* enum guarded_flag */
	struct logged_free allocated, freed; /* the two calls */
};

struct watched_word {
	u64 address; /* 0 if none was watched */
	u32 may_have_missed; /* a later write, while the watchpoint was backing off */
	/* The last write before the crash, with its registers. Its time is 0 if none was seen. */
	struct logged_free last;
	u32 is_after; /* its registers are from after the instruction */
	u32 tid;
	char comm[COMM_LEN];
};

struct chase_evidence {
	struct chase_roots roots;
	VEC(struct guarded_block) blocks;
	struct watched_word watched;
};

/* The block whose pages or guards have @address, or NULL. */
static inline const struct guarded_block *chase_evidence__block_at(
	const struct chase_evidence *chase, u64 address)
{
	vec__for_each(block, &chase->blocks) {
		if (address >= block->start && address < block->end)
			return block;
	}
	return NULL;
}

#endif
