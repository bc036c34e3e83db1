// SPDX-License-Identifier: GPL-2.0-only
#include "read/history.h"
#include "format/event-block.h"

#define MAX_OTHERS 32 /* on the crash's page, and as many again on the rest */
#define MAX_BLOCKS 512 /* to search for those */

struct search {
	struct crash *crash;
	struct delivery *delivery;
	struct hashmap pages;
	u64 page; /* of the last fault */
	VEC(struct fault) older; /* newest first */
	size_t nr_wanted, nr_on_page, nr_elsewhere;
};

void history__exit(struct history *history)
{
	vec__exit(&history->blocks);
	buffer__exit(&history->data);
}

static int by_first(const void *a, const void *b)
{
	return compare(((const struct input_entry *)a)->first_tai,
		       ((const struct input_entry *)b)->first_tai);
}

static void list_blocks(struct history *history, const struct input *input)
{
	vec__for_each(entry, &input->entries) {
		if (entry->type == RECORD_EVENTS && entry->nr_faults)
			vec__push(&history->blocks, *entry);
	}
	vec__sort(&history->blocks, by_first);
	history->listed = true;
}

static void take(struct search *search, const struct event *event)
{
	const struct victim *victim = &search->crash->victim;
	bool on_page = page_of(event->arg[0]) == search->page;
	size_t *count = on_page ? &search->nr_on_page : &search->nr_elsewhere;

	if (event->tid == victim->tid) {
		if (event->tai < victim->thread_since ||
		    event->tai >= search->delivery->faults.at[0].tai)
			return;
		if (search->older.nr < search->nr_wanted) {
			vec__push(&search->older, event__to_fault(event));
			return;
		}
	}
	if (*count < MAX_OTHERS &&
	    (on_page ||
	     (event->tid != victim->tid && hashmap__get(&search->pages, page_of(event->arg[0]))))) {
		vec__push(&search->crash->events, *event)->data = NULL;
		++*count;
	}
}

static void search_block(struct search *search, const struct record *record)
{
	const struct victim *victim = &search->crash->victim;
	VEC(struct event) found = {};
	struct block_reader reader;
	struct event event;

	block_reader__init(&reader, record);
	while (block_reader__next(&reader, &event) && event.tai <= search->delivery->signal.tai) {
		if (event.type == EVENT_FAULT && event.pid == victim->pid &&
		    event.tai >= victim->process_since)
			vec__push(&found, event);
	}
	vec__for_each_reverse(fault, &found)
		take(search, fault);
	block_reader__exit(&reader);
	vec__exit(&found);
}

static void prepend_older(struct search *search)
{
	typeof(search->delivery->faults) all = {};

	vec__for_each_reverse(fault, &search->older)
		vec__push(&all, *fault);
	vec__for_each(fault, &search->delivery->faults)
		vec__push(&all, *fault);
	vec__exit(&search->delivery->faults);
	search->delivery->faults = all;
}

void history__extend(struct history *history, struct input *input, struct crash *crash,
		     struct delivery *delivery, size_t nr)
{
	struct search search = { .crash = crash, .delivery = delivery };
	struct record record;
	size_t searched = 0;

	if (!(crash->host.flags & HOST_ALL_FAULTS) || !delivery->faults.nr)
		return;
	if (!history->listed)
		list_blocks(history, input);
	nr = min(nr, delivery->signal.nr_faults);
	search.nr_wanted = nr - min(nr, delivery->faults.nr);
	search.page = page_of(vec__last(&delivery->faults)->address);
	vec__for_each(fault, &delivery->faults) {
		if (!hashmap__get(&search.pages, page_of(fault->address)))
			hashmap__put(&search.pages, page_of(fault->address), &search);
	}
	vec__for_each_reverse(entry, &history->blocks) {
		if (entry->run != (u32)crash->host.recording ||
		    entry->first_tai > delivery->signal.tai ||
		    entry->tai < crash->victim.process_since)
			continue;
		if (search.older.nr == search.nr_wanted &&
		    (searched >= MAX_BLOCKS || search.nr_on_page == MAX_OTHERS))
			break;
		searched++;
		if (input__load(input, entry, &history->data, &record))
			search_block(&search, &record);
	}
	prepend_older(&search);
	hashmap__exit(&search.pages, NULL);
	vec__exit(&search.older);
}
