// SPDX-License-Identifier: GPL-2.0-only
/* The other records, past their checksums: event blocks, handled sites and counters. */
#include "format/decode.h"
#include "format/event-block.h"
#include "format/event-text.h"
#include "format/format.h"
#include "fuzz.h"
#include "read/module-map.h"
#include "render/export/perf.h"
#include "render/export/trace.h"
#include "render/sites.h"

static void leave_unnamed(void *arg __maybe_unused, struct frame *frame __maybe_unused)
{
}

static const struct namer namer = { leave_unnamed };

static void read_events(const struct record *record, struct buffer *out)
{
	struct module_map *map = module_map__new(namer);
	struct trace_export trace = {};
	struct perf_export perf = {};
	struct formats formats = {};
	struct block_reader reader;
	struct event event;

	block_reader__init(&reader, record);
	while (block_reader__next(&reader, &event)) {
		module_map__follow(map, 0, &event);
		perf_export__add(&perf, out, &event);
		out->size = 0;
		if (!event_type__name(event.type))
			continue;
		event__to_text(out, &event, &formats,
			       module_map__name(map, 0, event.pid, event__ip(&event)));
		event__to_json(out, &event, &formats, NULL);
		trace_export__add(&trace, out, &event, &formats, NULL);
		check_output(out);
	}
	block_reader__exit(&reader);
	trace_export__end(&trace, out);
	perf_export__exit(&perf);
	module_map__delete(map);
}

static void read_bulletins(struct record *record, struct page *page)
{
	struct site_totals sites;
	struct tally tally = {};

	for (record->type = RECORD_HEADER; record->type <= RECORD_RATES; record->type++) {
		struct metadata metadata;

		if (!metadata__decode(&metadata, record, &(const char *){ NULL }))
			tally__add(&tally, &metadata);
		metadata__exit(&metadata);
	}
	sites = tally__sites(&tally, &(struct filter){});
	sites__to_text(page, &sites, &tally, namer);
	sites__to_json(&page->text, &sites, &tally, namer);
	check_output(&page->text);
	vec__exit(&sites.list);
	tally__exit(&tally);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	for (u16 version = 1; version <= FORMAT_VERSION; version++) {
		struct record record = { RECORD_EVENTS, version, .data = data, .size = size };
		struct page page = {};

		read_events(&record, &page.text);
		read_bulletins(&record, &page);
		page__exit(&page);
	}
	return 0;
}
