/* SPDX-License-Identifier: GPL-2.0-only */
/* What is said of a whole recording: the list of its crashes, its totals and its losses. */
#ifndef SEGVMON_RENDER_SUMMARY_H
#define SEGVMON_RENDER_SUMMARY_H

#include "analysis/totals/tally.h"
#include "render/page.h"

/* "2 crashes, 1 snapshot", where @running of @total are of processes that went on. */
struct text crashes_text(u64 total, u64 running);
/* "nothing lost", or what was; and how many ends may or may not have been crashes. */
void describe_losses(struct buffer *out, const struct counters *losses, u64 undecided);
/* The same, of a recording that lacks its end. */
void describe_losses_at_least(struct buffer *out, const struct counters *losses, u64 undecided);

/* The lines of --list. */
void list__put_heading(struct page *page);
void list__put_crash(struct page *page, const struct report_head *head, u64 id);

void tally__to_text(struct page *page, const struct tally *tally, u64 handled);
void tally__to_json(struct buffer *out, const struct tally *tally, u64 handled);
/* One line, to end a report. The first is for the caller to free. */
char *tally__describe(const struct tally *tally, u64 handled);
void tally__to_footer(struct page *page, const struct tally *tally, u64 handled);

#endif
