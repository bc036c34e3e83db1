// SPDX-License-Identifier: GPL-2.0-only
/* The other records, past their checksums: event blocks, handled sites and counters. */
#include "analysis/tracker.h"
#include "format/event-block.h"
#include "export/perf.h"
#include "export/trace.h"
#include "fuzz.h"
#include "ui/event-format.h"
#include "ui/summary.h"

static void read_events(const struct record *record, struct analyzer *analyzer, struct buffer *out)
{
	struct tracker *tracker = tracker__new(&analyzer->symbols);
	struct trace_export trace = {};
	struct perf_export perf = {};
	struct block_reader reader;
	struct event event;

	block_reader__init(&reader, record);
	while (block_reader__next(&reader, &event)) {
		tracker__follow(tracker, 0, &event);
		perf_export__add(&perf, out, &event);
		out->size = 0;
		if (!event_type__name(event.type))
			continue;
		event__to_text(out, &event, &analyzer->formats,
			       tracker__name(tracker, 0, event.pid, event__ip(&event)));
		event__to_json(out, &event, &analyzer->formats, NULL);
		trace_export__add(&trace, out, &event, &analyzer->formats, NULL);
		check_output(out);
	}
	block_reader__exit(&reader);
	trace_export__end(&trace, out);
	perf_export__exit(&perf);
	tracker__delete(tracker);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct record record = { .type = RECORD_HANDLED, .data = data, .size = size };
	struct analyzer analyzer = {};
	struct site_totals sites;
	struct tally tally = {};
	struct page page = {};

	tally__add(&tally, &record);
	record.type = RECORD_COUNTERS;
	tally__add(&tally, &record);
	sites = tally__sites(&tally, &(struct filter){});
	sites__to_text(&page, &sites, &analyzer.symbols);
	sites__to_json(&page.text, &sites, &analyzer.symbols);
	check_output(&page.text);
	read_events(&record, &analyzer, &page.text);
	vec__exit(&sites.list);
	tally__exit(&tally);
	page__exit(&page);
	analyzer__exit(&analyzer);
	return 0;
}
