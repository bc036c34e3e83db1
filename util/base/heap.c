// SPDX-License-Identifier: GPL-2.0-only
#include "base/heap.h"

void heap__push(struct heap *heap, struct heap_entry entry)
{
	size_t i = heap->entries.nr;
	struct heap_entry *at;

	vec__push(&heap->entries, entry);
	at = heap->entries.at;
	for (; i && heap_entry__before(&entry, &at[(i - 1) / 2]); i = (i - 1) / 2)
		at[i] = at[(i - 1) / 2];
	at[i] = entry;
}

void heap__sink_top(struct heap *heap)
{
	struct heap_entry *at = heap->entries.at, entry = at[0];
	size_t i = 0, child;

	while ((child = 2 * i + 1) < heap->entries.nr) {
		if (child + 1 < heap->entries.nr && heap_entry__before(&at[child + 1], &at[child]))
			child++;
		if (!heap_entry__before(&at[child], &entry))
			break;
		at[i] = at[child];
		i = child;
	}
	at[i] = entry;
}

void heap__pop(struct heap *heap)
{
	heap->entries.at[0] = heap->entries.at[--heap->entries.nr];
	heap__sink_top(heap);
}

void heap__exit(struct heap *heap)
{
	vec__exit(&heap->entries);
}
