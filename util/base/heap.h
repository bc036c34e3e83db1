/* SPDX-License-Identifier: GPL-2.0-only */
/* A min-heap ordered by (epoch, time, sequence). All zeros is empty. */
#ifndef SEGVMON_BASE_HEAP_H
#define SEGVMON_BASE_HEAP_H

#include "base/vec.h"

struct heap_entry {
	u64 epoch, time, sequence;
	void *item;
};

struct heap {
	VEC(struct heap_entry) entries;
};

static inline bool heap_entry__before(const struct heap_entry *a, const struct heap_entry *b)
{
	if (a->epoch != b->epoch)
		return a->epoch < b->epoch;
	return a->time != b->time ? a->time < b->time : a->sequence < b->sequence;
}

/* The least entry, or NULL. After raising its time, call heap__sink_top(). */
static inline struct heap_entry *heap__top(const struct heap *heap)
{
	return heap->entries.nr ? heap->entries.at : NULL;
}

void heap__push(struct heap *heap, struct heap_entry entry);
void heap__pop(struct heap *heap);
void heap__sink_top(struct heap *heap);
void heap__exit(struct heap *heap);

#endif
