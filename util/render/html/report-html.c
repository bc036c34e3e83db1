// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/report-html.h"

#include "render/html/markup.h"
#include "render/report-text.h"

#define WIDTH 124 /* in characters, where the text goes by that */

static void put_plot(struct page *page, const struct report *report)
{
	if (!report->faults.nr)
		return;
	page__label(page, "Page faults");
	report__plot_faults(&page->text, report);
}

void report__to_html(struct buffer *out, const struct report *report, bool verbose, bool all_faults)
{
	struct page page = { *out, .width = WIDTH, .verbose = verbose,
			     .markup = &(struct markup){ report } };

	buffer__printf(&page.text, "<article id=crash-%llu>\n<header>", report->id);
	report__put_heading(&page, report);
	buffer__puts(&page.text, "</header>\n");
	html__element(&page.text, strcmp(report->cause.kind, "none") ? "h2" : "h2 class=calm", "%s",
		      report->cause.summary ?: "?");
	report__put_stacks(&page, report);
	if (report->heap_blocks.nr) {
		page__label(&page, "Heap");
		report__draw_heap(&page.text, report);
	}
	/* Otherwise the threads and the last words tell more. */
	if (report->ends_in_fault)
		put_plot(&page, report);
	report__put_process(&page, report);
	if (!report->ends_in_fault)
		put_plot(&page, report);
	report__put_details(&page, report, all_faults);
	markup__finish(&page);
	buffer__puts(&page.text, "</article>\n");
	*out = page.text;
}
