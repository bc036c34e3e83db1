/* SPDX-License-Identifier: GPL-2.0-only */
/* A report for people. What it lacks, as when it is scrubbed, is left out. */
#ifndef SEGVMON_RENDER_REPORT_TEXT_H
#define SEGVMON_RENDER_REPORT_TEXT_H

#include "model/report.h"
#include "render/page.h"

/* With @all_faults, those that do not bear on the crash are listed too. */
void report__to_text(struct page *page, const struct report *report, bool all_faults);

/* Its parts. */
void report__put_threads(struct page *page, const struct report *report);
void report__put_goroutines(struct page *page, const struct report *report);
void report__put_command(struct page *page, const struct report *report);
void report__put_last_words(struct page *page, const struct report *report);
void report__put_timeline(struct page *page, const struct report *report, bool all_faults);

#endif
