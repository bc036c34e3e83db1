/* SPDX-License-Identifier: GPL-2.0-only */
/* What was copied to tell whether a block is free. The blocks themselves are in the memory. */
#ifndef SEGVMON_MODEL_HEAP_H
#define SEGVMON_MODEL_HEAP_H

#include "model/registers.h"
#include "model/space.h"

/* One free, from the log of --heap. */
struct logged_free {
	u64 address, tai;
	/* To tell that the block is as it was left: glibc's header, or else its second word. */
	u64 check_word;
	u32 ns_tid;
	u32 flags; /* enum free_flag */
	struct registers regs; /* of the caller; ip is the return address */
	struct region stack;
};

struct heap_evidence {
	struct heap_roots roots;
	VEC(struct logged_free) frees;
};

/* The last free of the block at @address, whether or not it has been reused since; or NULL. */
static inline const struct logged_free *heap_evidence__free_of(const struct heap_evidence *heap,
							       u64 address)
{
	vec__for_each(entry, &heap->frees) {
		if (entry->address == address &&
		    !(entry->flags & (FREE_FIRST_OF_TWO | FREE_LINK_WRITTEN)))
			return entry;
	}
	return NULL;
}

#endif
