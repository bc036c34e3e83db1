// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"
#include "format/event-block.h"
#include "read/fault-stream.h"

#define MAX_OTHERS 32 /* on the crash's page, and as many again on the rest */
#define MAX_BLOCKS 512 /* to search for those */

struct search {
	const struct stream_query *query;
	struct streamed_faults *found;
	size_t nr_wanted, nr_on_page, nr_elsewhere, nr_blocks;
};

void fault_stream__exit(struct fault_stream *stream)
{
	vec__exit(&stream->blocks);
	buffer__exit(&stream->data);
}

static int by_first(const void *a, const void *b)
{
	return compare(((const struct input_entry *)a)->first_tai,
		       ((const struct input_entry *)b)->first_tai);
}

static void list_blocks(struct fault_stream *stream, const struct input *input)
{
	vec__for_each(entry, &input->entries) {
		if (entry->type == RECORD_EVENTS && entry->nr_faults)
			vec__push(&stream->blocks, *entry);
	}
	vec__sort(&stream->blocks, by_first);
	stream->listed = true;
}

static bool is_among_pages(const struct stream_query *query, u64 page)
{
	for (size_t i = 0; i < query->nr_pages; i++) {
		if (query->pages[i] == page)
			return true;
	}
	return false;
}

/* What is nearby is evidence, so it must not depend on how many faults are to be listed. */
static bool wants_nearby(const struct search *search)
{
	return search->nr_blocks < MAX_BLOCKS && search->nr_on_page < MAX_OTHERS;
}

static void take(struct search *search, const struct event *event)
{
	const struct stream_query *query = search->query;
	u64 page = event->fault.address & ~(query->page_size - 1);
	bool is_own = event->tid == query->tid, on_page = page == query->pages[0];
	size_t *count = on_page ? &search->nr_on_page : &search->nr_elsewhere;

	if (is_own && (event->tai < query->thread_since || event->tai >= query->first_listed))
		return;
	if (is_own && search->found->older.nr < search->nr_wanted)
		vec__push(&search->found->older, event__to_fault(event));
	if (wants_nearby(search) && *count < MAX_OTHERS &&
	    (on_page || (!is_own && is_among_pages(query, page)))) {
		vec__push(&search->found->nearby, *event);
		++*count;
	}
}

static void search_block(struct search *search, const struct record *record)
{
	const struct stream_query *query = search->query;
	VEC(struct event) faults = {};
	struct block_reader reader;
	struct event event;

	block_reader__init(&reader, record);
	while (block_reader__next(&reader, &event) && event.tai <= query->signal) {
		if (event.type == EVENT_FAULT && event.pid == query->pid &&
		    event.tai >= query->process_since)
			vec__push(&faults, event);
	}
	vec__for_each_reverse(fault, &faults)
		take(search, fault);
	block_reader__exit(&reader);
	vec__exit(&faults);
}

void fault_stream__search(struct fault_stream *stream, struct input *input,
			  const struct stream_query *query, size_t nr,
			  struct streamed_faults *found)
{
	struct search search = { query, found };
	struct record record;

	if (!stream->listed)
		list_blocks(stream, input);
	nr = min(nr, query->nr_faults);
	search.nr_wanted = nr - min(nr, query->nr_listed);
	vec__for_each_reverse(entry, &stream->blocks) {
		if (entry->run != query->recording || entry->first_tai > query->signal ||
		    entry->tai < query->process_since)
			continue;
		if (found->older.nr == search.nr_wanted && !wants_nearby(&search))
			break;
		progress__tick();
		if (input__load(input, entry, &stream->data, &record))
			search_block(&search, &record);
		search.nr_blocks++;
	}
}
