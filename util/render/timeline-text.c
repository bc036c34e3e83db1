// SPDX-License-Identifier: GPL-2.0-only
#include "render/timeline-text.h"

#include "model/signals.h"
#include "format/event-text.h"
#include "model/terms.h"

#define FAULT_ROWS   10
#define NEARBY_PAGES 16
#define SITE_WIDTH   26
#define CPU_COLUMN   (BODY_COLUMN + 9)
#define WHAT_COLUMN  (CPU_COLUMN + 6)

/* Some faults of the victim's in a row, or one other event. */
struct row {
	const struct event *event;
	size_t first, nr;
};

struct timeline {
	const struct details *details;
	const struct facts *f;
	const struct named_fault *faults;
	VEC(struct row) rows;
	size_t nr_fault_rows;
};

static bool is_fatal(const struct timeline *t, size_t index)
{
	return t->f->is_page_fault && index + 1 == t->details->faults.nr;
}

static bool continues(const struct timeline *t, size_t index)
{
	const struct named_fault *named = &t->faults[index];

	return !is_fatal(t, index) && named->fault.code == named[-1].fault.code &&
	       named->fault.cpu == named[-1].fault.cpu &&
	       frame__same_function(&named->site, &named[-1].site) &&
	       !strcmp(named->mapping ?: "", named[-1].mapping ?: "");
}

static void list_rows(struct timeline *t, bool fold)
{
	const struct details *details = t->details;
	size_t fault = 0, event = 0;

	while (fault < details->faults.nr || event < details->timeline.nr) {
		if (fault == details->faults.nr ||
		    (event < details->timeline.nr &&
		     details->timeline.at[event].tai < t->faults[fault].fault.tai)) {
			vec__push(&t->rows,
				  (struct row){ .event = &details->timeline.at[event++] });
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
	const struct page_fault *fatal = delivery__own_fault(t->f->signal);
	u64 end = fatal ? fatal->tai : t->f->signal->tai;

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
	const struct named_fault *named = &t->faults[row->first];
	const struct page_fault *fault = &named->fault;
	struct text mark = textf(" <- %s", signal_text(t->f->signal->signo).s);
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
			       fault_reason__name(fault->kind.reason));
	buffer__printf(&text, "  %s  %s", function,
		       named->mapping ? path__base(named->mapping) : "");
	put_when(page, t, fault->tai, fault->cpu, fatal);
	page__put_cut(page, fatal ? STYLE_STRONG : STYLE_PLAIN, buffer__string(&text),
		      page__width(page) - (fatal ? strlen(mark.s) : 0));
	if (fatal)
		page__put(page, STYLE_ALARM, "%s", mark.s);
	page__newline(page);
}

static void put_event(struct page *page, const struct timeline *t, const struct event *event,
		      const struct formats *formats)
{
	const struct culprit *culprit = &t->details->analysis->diagnosis.cause.culprit;
	struct buffer text __buffer = {};

	event__put_details(&text, event, formats);
	if (event->tid != t->f->thread->tid ||
	    (event->type != EVENT_OFF_CPU && event->type != EVENT_TRACEPOINT))
		buffer__printf(&text, "  by %s[%u]", event->comm, event->tid);
	put_when(page, t, event->tai, event->cpu, false);
	page__put_cut(page,
		      culprit->call && culprit->tai == event->tai ? STYLE_STRONG : STYLE_PLAIN,
		      buffer__string(&text), 0);
	page__newline(page);
}

static bool is_on_crash_page(const struct timeline *t, const struct row *row)
{
	for (size_t i = 0; i < row->nr && t->f->has_address; i++) {
		if (facts__page_of(t->f, t->faults[row->first + i].fault.address) ==
		    facts__page_of(t->f, t->f->address))
			return true;
	}
	return false;
}

/* Whether it leads up to the address, or shows the use of what the culprit took away. */
static bool bears_on_crash(const struct timeline *t, const struct row *row)
{
	const struct diagnosis *diagnosis = &t->details->analysis->diagnosis;
	const struct map_change *change = diagnosis->cause.culprit.change;

	if (diagnosis->hints.moved && row->first + row->nr + 1 == t->details->faults.nr)
		return true;
	for (size_t i = 0; i < row->nr && t->f->has_address; i++) {
		u64 address = t->faults[row->first + i].fault.address;

		if (magnitude(address - t->f->address) <= NEARBY_PAGES * t->f->page_size ||
		    (change && change__covers(change, address)))
			return true;
	}
	return is_fatal(t, row->first);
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

void timeline__to_text(struct page *page, const struct account *account, bool all_faults)
{
	struct timeline t = { &account->details, &account->analysis->facts,
			      account->details.faults.at };
	const struct delivery *signal = t.f->signal;
	size_t skipped = 0;

	list_rows(&t, !page->verbose);
	page__tab(page, LABEL_COLUMN);
	page__put(page, STYLE_STRONG, "Timeline");
	vec__for_each(row, &t.rows) {
		bool is_recent = !row->event && t.nr_fault_rows-- <= FAULT_ROWS;
		bool is_wanted = row->event || page->verbose || all_faults;

		if (!is_wanted && !is_on_crash_page(&t, row) &&
		    !(is_recent && bears_on_crash(&t, row))) {
			skipped += row->nr;
			continue;
		}
		put_skipped(page, &skipped);
		if (row->event)
			put_event(page, &t, row->event, account->formats);
		else
			put_faults(page, &t, row);
	}
	put_skipped(page, &skipped);
	if (!delivery__own_fault(signal)) {
		put_when(page, &t, signal->tai, signal->cpu, true);
		page__put(page, STYLE_ALARM, "%s", signal_text(signal->signo).s);
		page__newline(page);
	}
	vec__exit(&t.rows);
}
