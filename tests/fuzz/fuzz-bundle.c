// SPDX-License-Identifier: GPL-2.0-only
/* A crash, past its checksum: decoding, every rule, and every way of writing it out. */
#include "analysis/report/build.h"
#include "format/format.h"
#include "format/report-json.h"
#include "fuzz.h"
#include "read/crash-events.h"
#include "record/assembly/site-limit.h"
#include "render/export/core.h"
#include "render/export/minidump.h"
#include "render/html/report-html.h"
#include "render/report-text.h"
#include "render/scrub.h"

const char *__lsan_default_suppressions(void);

/* It leaks a token when it rejects a format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent";
}

static void write_out(struct analysis *analysis, bool verbose)
{
	struct formats formats = { .parse = layout__parse };
	struct report report;
	struct streamed_faults streamed = {};
	struct page page = { .verbose = verbose };

	if (analysis->snapshot.nr_ended)
		snapshot__location(&analysis->snapshot);
	analysis__explain(analysis, &streamed);
	export_core(&page.text, analysis);
	export_minidump(&page.text, analysis);
	page.text.size = 0;
	report__build(&report, analysis,
		      &(struct report_options){ verbose ? REPORT_WITH_FIGURES :
							  REPORT_WITH_MAPPINGS,
						.formats = &formats });
	report__to_json(&page.text, &report, true);
	report__to_text(&page, &report, false);
	if (verbose)
		report__to_html(&page.text, &report, false, false);
	report__scrub(&report);
	report__to_text(&page, &report, false);
	check_output(&page.text);
	report__exit(&report);
	formats__exit(&formats);
	page__exit(&page);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct search_paths paths;
	static struct symbols symbols = { .supplier = { find_file, &paths } };

	for (u16 version = 1; version <= FORMAT_VERSION; version++) {
		struct record record = { RECORD_CRASH, version, .data = data, .size = size };
		struct crash_events events = {};
		struct analysis analysis;
		const char *why;

		if (!analysis__open(&analysis, &symbols, &record, &why) &&
		    outcome__has_report(analysis__outcome(&analysis)))
			write_out(&analysis, size % 16 == 0);
		analysis__exit(&analysis);
		crash_events__list(&events, &record, &why);
		crash_events__exit(&events);
	}
	return 0;
}
