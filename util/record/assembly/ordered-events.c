// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/ordered-events.h"

struct queued_run {
	size_t size, head_size, record_size, nr_left;
	const u8 *next;
	u8 data[] __attribute__((aligned(8)));
};

static u64 tai_of(const void *record)
{
	u64 tai;

	memcpy(&tai, record, sizeof(tai));
	return tai;
}

void ordered_events__init(struct ordered_events *oe, size_t max_size, ordered_deliver_fn *deliver,
			  void *arg)
{
	*oe = (struct ordered_events){ .deliver = deliver, .arg = arg, .max_size = max_size };
}

void ordered_events__exit(struct ordered_events *oe)
{
	vec__for_each(entry, &oe->heap.entries)
		free(entry->item);
	heap__exit(&oe->heap);
}

static void deliver_one(struct ordered_events *oe, struct heap_entry *top)
{
	struct queued_run *run = top->item;

	if (top->epoch == oe->last_epoch && top->time < oe->last_tai) {
		oe->nr_late++;
	} else if (top->epoch >= oe->last_epoch) {
		oe->last_epoch = top->epoch;
		oe->last_tai = top->time;
	}
	oe->deliver(oe->arg, run->head_size ? run->data : NULL, run->next);
	if (--run->nr_left) {
		run->next += run->record_size;
		top->time = tai_of(run->next);
		heap__sink_top(&oe->heap);
		return;
	}
	oe->size -= run->size;
	free(run);
	heap__pop(&oe->heap);
}

void ordered_events__queue(struct ordered_events *oe, u64 epoch, const struct ordered_run *run)
{
	size_t head_room = round_up(run->head_size, sizeof(u64));
	size_t size = sizeof(struct queued_run) + head_room + run->nr * run->record_size;
	struct queued_run *copy;

	if (!run->nr)
		return;
	while (oe->size + size > oe->max_size && heap__top(&oe->heap))
		deliver_one(oe, heap__top(&oe->heap));
	copy = xrealloc(NULL, size);
	copy->size = size;
	copy->head_size = run->head_size;
	copy->record_size = run->record_size;
	copy->nr_left = run->nr;
	if (run->head_size)
		memcpy(copy->data, run->head, run->head_size);
	copy->next = memcpy(copy->data + head_room, run->records, run->nr * run->record_size);
	oe->size += size;
	heap__push(&oe->heap,
		   (struct heap_entry){ epoch, tai_of(copy->next), oe->sequence++, copy });
}

void ordered_events__flush(struct ordered_events *oe, u64 epoch, u64 limit)
{
	const struct heap_entry end = { .epoch = epoch, .time = limit, .sequence = ~0ULL };
	struct heap_entry *top;

	while ((top = heap__top(&oe->heap)) && heap_entry__before(top, &end))
		deliver_one(oe, top);
}

u64 ordered_events__next_tai(const struct ordered_events *oe)
{
	return heap__top(&oe->heap) ? heap__top(&oe->heap)->time : 0;
}
