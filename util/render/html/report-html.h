/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a page. They go between html__begin_document() and html__end_document(). */
#ifndef SEGVMON_RENDER_HTML_REPORT_HTML_H
#define SEGVMON_RENDER_HTML_REPORT_HTML_H

#include "analysis/totals/groups.h"
#include "render/html/html.h"

/* The text of a report, with its source and its figures. */
void report__to_html(struct buffer *out, const struct report *report, bool verbose,
		     bool all_faults);
/* They are sorted, and have kept their times. Each of @shown, a set of ids, gets a link. */
void groups__to_html(struct buffer *out, const struct groups *groups, const struct hashmap *shown);

/* The figures, for a report that has faults, and one that has blocks. */
void report__plot_faults(struct buffer *out, const struct report *report);
void report__draw_heap(struct buffer *out, const struct report *report);

#endif
