// SPDX-License-Identifier: GPL-2.0-only
/* A crash's page faults and other events, in one list, with runs of like faults folded. */
#include "render/report-text.h"

#include "model/signals.h"
#include "model/terms.h"

#define FAULT_ROWS  10
#define SITE_WIDTH  26
#define CPU_COLUMN  (BODY_COLUMN + 9)
#define WHAT_COLUMN (CPU_COLUMN + 6)

/* Some faults of the victim's in a row, or one other event. */
struct row {
	const struct report_event *event;
	size_t first, nr;
};

struct timeline {
	const struct report *report;
	const struct report_fault *faults;
	VEC(struct row) rows;
	size_t nr_fault_rows;
};

static bool is_fatal(const struct timeline *t, size_t index)
{
	return t->report->ends_in_fault && index + 1 == t->report->faults.nr;
}

static bool continues(const struct timeline *t, size_t index)
{
	const struct report_fault *named = &t->faults[index];
	char *here __free = frame__label(&named->site),
		   *before __free = frame__label(&named[-1].site);

	return !is_fatal(t, index) && named->fault.code == named[-1].fault.code &&
	       named->fault.cpu == named[-1].fault.cpu && !strcmp(here, before) &&
	       !strcmp(named->mapping ?: "", named[-1].mapping ?: "");
}

static void list_rows(struct timeline *t, bool fold)
{
	const struct report *report = t->report;
	size_t fault = 0, event = 0;

	while (fault < report->faults.nr || event < report->timeline.nr) {
		if (fault == report->faults.nr ||
		    (event < report->timeline.nr &&
		     report->timeline.at[event].tai < t->faults[fault].fault.tai)) {
			vec__push(&t->rows, (struct row){ .event = &report->timeline.at[event++] });
		} else if (fold && t->rows.nr && vec__last(&t->rows)->nr && continues(t, fault)) {
			vec__last(&t->rows)->nr++;
			fault++;
		} else {
			vec__push(&t->rows, (struct row){ .first = fault++, .nr = 1 });
			t->nr_fault_rows++;
		}
	}
}

static void put_when(struct page *page, const struct timeline *t, u64 tai, u32 cpu, bool is_end)
{
	const struct report *report = t->report;
	u64 end = report->ends_in_fault && report->faults.nr ?
			  vec__last(&report->faults)->fault.tai :
			  report->tai;

	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_FAINT, "%8s",
		  is_end ? "0   " :
			   textf("%c%s", tai > end ? '+' : '-',
				 duration_text(min(end - tai, tai - end)).s)
				   .s);
	page__tab(page, CPU_COLUMN);
	page__put(page, STYLE_FAINT, "cpu%u", cpu);
	page__tab(page, WHAT_COLUMN);
}

static void put_faults(struct page *page, const struct timeline *t, const struct row *row)
{
	const struct report_fault *named = &t->faults[row->first];
	const struct page_fault *fault = &named->fault;
	struct text mark = textf(" <- %s", signal_text(t->report->signo).s);
	char *function __free = frame__label_within(&named->site,
						    page->verbose ? ~0UL : SITE_WIDTH);
	struct buffer text __buffer = {};
	bool fatal = is_fatal(t, row->first);

	buffer__printf(&text, "%-5s ", access__name(fault->kind.access) ?: "?");
	if (row->nr > 1)
		buffer__printf(&text, "x%zu 0x%llx..0x%llx", row->nr, fault->address,
			       named[row->nr - 1].fault.address);
	else
		buffer__printf(&text, "0x%llx %s", fault->address,
			       fault_reason_names[fault->kind.reason]);
	buffer__printf(&text, "  %s  %s", function,
		       named->mapping ? path__base(named->mapping) : "");
	put_when(page, t, fault->tai, fault->cpu, fatal);
	page__put_cut(page, fatal ? STYLE_STRONG : STYLE_PLAIN, buffer__string(&text),
		      page__width(page) - (fatal ? strlen(mark.s) : 0));
	if (fatal)
		page__put(page, STYLE_ALARM, "%s", mark.s);
	page__newline(page);
}

static void put_event(struct page *page, const struct timeline *t, const struct report_event *event)
{
	put_when(page, t, event->tai, event->cpu, false);
	page__put_cut(page, event->is_blamed ? STYLE_STRONG : STYLE_PLAIN, event->text ?: "", 0);
	page__newline(page);
}

static enum relevance relevance_of(const struct timeline *t, const struct row *row)
{
	enum relevance most = FAULT_ELSEWHERE;

	for (size_t i = 0; i < row->nr; i++)
		most = max(most, t->faults[row->first + i].relevance);
	return most;
}

static void put_skipped(struct page *page, size_t *skipped)
{
	if (!*skipped)
		return;
	page__tab(page, WHAT_COLUMN);
	page__put(page, STYLE_FAINT, "... %s elsewhere (-v)",
		  count_text(*skipped, "fault", "faults").s);
	page__newline(page);
	*skipped = 0;
}

void report__put_timeline(struct page *page, const struct report *report, bool all_faults)
{
	struct timeline t = { report, report->faults.at };
	size_t skipped = 0;

	list_rows(&t, !page->verbose);
	page__label(page, "Timeline");
	vec__for_each(row, &t.rows) {
		bool is_recent = !row->event && t.nr_fault_rows-- <= FAULT_ROWS;
		bool is_wanted = row->event || page->verbose || all_faults;

		if (!is_wanted &&
		    relevance_of(&t, row) < (is_recent ? FAULT_NEARBY : FAULT_ON_PAGE)) {
			skipped += row->nr;
			continue;
		}
		put_skipped(page, &skipped);
		if (row->event)
			put_event(page, &t, row->event);
		else
			put_faults(page, &t, row);
	}
	put_skipped(page, &skipped);
	if (!report->ends_in_fault) {
		put_when(page, &t, report->tai, report->cpu.value, true);
		page__put(page, STYLE_ALARM, "%s", signal_text(report->signo).s);
		page__newline(page);
	}
	vec__exit(&t.rows);
}
