// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"
#include "format/decode.h"
#include "format/event-block.h"
#include "read/crash-events.h"
#include "read/merge.h"

/* A record whose events are being handed out. */
struct source {
	struct buffer data; /* of a block */
	struct event event; /* the next */
	u64 shift;
	u32 run;
	struct block_reader block;
	bool is_crash;
	struct crash_events crash;
	size_t next; /* in crash */
	struct source **slot; /* in merge->listed; NULL while the crash's events are let go */
	const struct input_entry *entry; /* to list them again from; NULL for a pipe */
};

static void source__unlist(struct source *source)
{
	crash_events__exit(&source->crash);
	if (source->slot)
		*source->slot = NULL;
	source->slot = NULL;
}

static void source__delete(struct source *source)
{
	block_reader__exit(&source->block);
	source__unlist(source);
	buffer__exit(&source->data);
	free(source);
}

/*
 * Any number of crashes' histories can overlap, as those of one parent's children do.
 * So the one that was listed longest ago gives way, and is read again when its turn comes.
 */
static bool list_crash(struct merge *merge, struct source *source, const struct record *record)
{
	struct source **slot = &merge->listed[merge->nr_listings++ % MERGE_LISTED_CRASHES];
	const char *why;
	int err;

	if (*slot)
		source__unlist(*slot);
	*slot = source;
	source->slot = slot;
	err = crash_events__list(&source->crash, record, &why);
	buffer__exit(&source->data);
	if (err)
		input__reject(merge->input, why);
	return !err;
}

/* Makes source->event whole again if its crash gave way. Returns false if that fails. */
static bool restore(struct merge *merge, struct source *source)
{
	struct record record;

	if (!source->is_crash || source->slot)
		return true;
	if (!input__load(merge->input, source->entry, &source->data, &record) ||
	    !list_crash(merge, source, &record) || source->next > source->crash.list.nr)
		return false;
	source->event = source->crash.list.at[source->next - 1];
	return true;
}

static bool source__advance(struct source *source, struct input *input)
{
	if (source->is_crash) {
		if (source->next == source->crash.list.nr)
			return false;
		source->event = source->crash.list.at[source->next++];
		return true;
	}
	if (block_reader__next(&source->block, &source->event))
		return true;
	if (block_reader__is_malformed(&source->block))
		input__reject(input, "a block of events is malformed");
	return false;
}

void merge__init(struct merge *merge, struct input *input)
{
	*merge = (struct merge){ .input = input };
	input__sort(input, true);
}

void merge__exit(struct merge *merge)
{
	vec__for_each(entry, &merge->heap.entries)
		source__delete(entry->item);
	heap__exit(&merge->heap);
}

static void read_header(struct merge *merge, const struct record *record)
{
	struct metadata header __cleanup(metadata__exit);
	const char *why;

	if (metadata__decode(&header, record, &why))
		return;
	merge->host = header.host;
	if (merge->add_formats)
		merge->add_formats(merge->arg, &header.formats);
}

/* Takes over @source, whose data is the record's. */
static void open_source(struct merge *merge, struct source *source, const struct record *record)
{
	source->is_crash = record->type != RECORD_EVENTS;
	if (record->type == RECORD_HEADER)
		read_header(merge, record);
	else if (record->type == RECORD_EVENTS)
		block_reader__init(&source->block, record);
	else if (!(record->flags & RECORD_STREAMED))
		list_crash(merge, source, record);
	if (source__advance(source, merge->input))
		heap__push(&merge->heap, (struct heap_entry){ 0, source->event.tai + source->shift,
							      merge->sequence++, source });
	else
		source__delete(source);
}

static const u32 wanted = RECORD_BIT(RECORD_HEADER) | RECORD_BIT(RECORD_CRASH) |
			  RECORD_BIT(RECORD_EVENTS);

static void open_due_entries(struct merge *merge)
{
	struct input *input = merge->input;
	struct record record;

	for (; input->next < input->entries.nr; input->next++) {
		const struct input_entry *entry = &input->entries.at[input->next];
		const struct heap_entry *top = heap__top(&merge->heap);
		struct source *source;

		if (top && entry->first_tai + entry->shift > top->time)
			return;
		if (!record_types__have(wanted, entry->type) || (entry->flags & RECORD_STREAMED))
			continue;
		source = xzalloc(sizeof(*source));
		*source =
			(struct source){ .shift = entry->shift, .run = entry->run, .entry = entry };
		progress__count("reading record", input->next + 1, input->entries.nr);
		if (input__load(input, entry, &source->data, &record))
			open_source(merge, source, &record);
		else
			source__delete(source);
	}
}

static void open_next_in_stream(struct merge *merge)
{
	struct source *source;
	struct record record;

	while (!heap__top(&merge->heap)) {
		if (merge->before_wait)
			merge->before_wait(merge->arg);
		if (input__next(merge->input, wanted, &record) <= 0)
			return;
		source = xzalloc(sizeof(*source));
		buffer__add(&source->data, record.data, record.size);
		record.data = source->data.data;
		open_source(merge, source, &record);
	}
}

static void drop_top(struct merge *merge)
{
	source__delete(heap__top(&merge->heap)->item);
	heap__pop(&merge->heap);
}

const struct event *merge__next(struct merge *merge, u32 *run)
{
	struct heap_entry *top = heap__top(&merge->heap);
	struct source *source;

	if (top && merge->advance && source__advance(top->item, merge->input)) {
		source = top->item;
		top->time = source->event.tai + source->shift;
		heap__sink_top(&merge->heap);
	} else if (top && merge->advance) {
		drop_top(merge);
	}
	merge->advance = true;
	for (;;) {
		if (merge->input->streaming)
			open_next_in_stream(merge);
		else
			open_due_entries(merge);
		top = heap__top(&merge->heap);
		if (!top)
			return NULL;
		source = top->item;
		if (restore(merge, source))
			break;
		drop_top(merge);
	}
	*run = source->run;
	return &source->event;
}
