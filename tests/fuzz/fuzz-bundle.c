// SPDX-License-Identifier: GPL-2.0-only
/* A bundle, past its checksum: decoding, every rule, and every way of writing it out. */
#include "analysis/tally.h"
#include "export/core.h"
#include "fuzz.h"
#include "read/crash-events.h"
#include "session/site-limit.h"
#include "ui/crash-json.h"
#include "ui/crash-text.h"

const char *__lsan_default_suppressions(void);

/* It leaks a token when it rejects a format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent";
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct analyzer analyzer;
	struct crash_events events = {};
	struct incident incident;
	struct page page = {};

	if (!incident__open(&incident, &analyzer, data, size) &&
	    incident.outcome != OUTCOME_HANDLED) {
		crash__site(&incident.crash);
		incident__explain(&incident, &analyzer);
		export_core(&page.text, &incident, &analyzer.symbols);
		page.text.size = 0;
		incident__detail(&incident, &analyzer);
		incident__to_json(&page.text, &incident, &analyzer.formats);
		page.verbose = size % 16 == 0;
		incident__to_text(&page, &incident, &analyzer.formats, false);
		check_output(&page.text);
		crash_events__list(&events, data, size);
		crash_events__exit(&events);
	}
	incident__exit(&incident);
	formats__exit(&analyzer.formats);
	page__exit(&page);
	return 0;
}
