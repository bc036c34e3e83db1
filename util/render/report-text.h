/* SPDX-License-Identifier: GPL-2.0-only */
/* A report for people. What it lacks, as when it is scrubbed, is left out. */
#ifndef SEGVMON_RENDER_REPORT_TEXT_H
#define SEGVMON_RENDER_REPORT_TEXT_H

#include "model/report.h"
#include "render/page.h"

/* With @all_faults, those that do not bear on the crash are listed too. */
void report__to_text(struct page *page, const struct report *report, bool all_faults);

/* Its parts, in order. The verdict goes after the first. */
void report__put_heading(struct page *page, const struct report *report);
void report__put_stacks(struct page *page, const struct report *report);
void report__put_process(struct page *page, const struct report *report);
void report__put_details(struct page *page, const struct report *report, bool all_faults);

/* Their parts. */
void report__put_threads(struct page *page, const struct report *report);
void report__put_goroutines(struct page *page, const struct report *report);
void report__put_command(struct page *page, const struct report *report);
void report__put_last_words(struct page *page, const struct report *report);
void report__put_timeline(struct page *page, const struct report *report, bool all_faults);

/* Whether the source goes under the frames, and so needs no line of its own. */
static inline bool report__is_quoted(const struct page *page, const struct report *report)
{
	return page->markup && report->source_lines.nr;
}

#endif
