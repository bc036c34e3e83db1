// SPDX-License-Identifier: GPL-2.0-only
/* A crash's page faults and other events, in one list, with runs of like faults folded. */
#include "model/signals.h"
#include "ui/crash-text.h"
#include "ui/event-format.h"

#define FAULT_ROWS  10
#define CPU_COLUMN  (BODY_COLUMN + 9)
#define WHAT_COLUMN (CPU_COLUMN + 6)

/* Some faults of the victim's in a row, or one other event. */
struct row {
	const struct event *event;
	size_t first, nr;
};

struct timeline {
	const struct incident *incident;
	const struct fault *faults;
	VEC(struct row) rows;
	size_t nr_fault_rows;
};

static bool is_fatal(const struct timeline *t, size_t index)
{
	return t->incident->facts.is_page_fault && index + 1 == t->incident->faults.nr;
}

static bool continues(const struct timeline *t, size_t index)
{
	const struct named_fault *named = &t->incident->faults.at[index];
	const struct fault *fault = &t->faults[index];

	return !is_fatal(t, index) && fault->err == fault[-1].err && fault->cpu == fault[-1].cpu &&
	       frame__same_function(&named->site, &named[-1].site) &&
	       !strcmp(named->mapping ?: "", named[-1].mapping ?: "");
}

static void list_rows(struct timeline *t, bool fold)
{
	const struct incident *incident = t->incident;
	size_t fault = 0, event = 0;

	while (fault < incident->faults.nr || event < incident->timeline.nr) {
		if (fault == incident->faults.nr ||
		    (event < incident->timeline.nr &&
		     incident->timeline.at[event].tai < t->faults[fault].tai)) {
			vec__push(&t->rows,
				  (struct row){ .event = &incident->timeline.at[event++] });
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
	const struct incident *incident = t->incident;
	u64 end = incident->facts.is_page_fault && incident->faults.nr ?
			  t->faults[incident->faults.nr - 1].tai :
			  incident__signal(incident)->tai;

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
	const struct named_fault *named = &t->incident->faults.at[row->first];
	const struct fault *fault = &t->faults[row->first];
	struct text mark = textf(" <- %s", signal_text(incident__signal(t->incident)->signo).s);
	char *function __free = frame__label(&named->site);
	struct buffer text __buffer = {};
	bool fatal = is_fatal(t, row->first);

	buffer__printf(&text, "%-5s ", access__name(fault_error__access(fault->err)));
	if (row->nr > 1)
		buffer__printf(&text, "x%zu 0x%llx..0x%llx", row->nr, fault->address,
			       fault[row->nr - 1].address);
	else
		buffer__printf(&text, "0x%llx %s", fault->address, fault_error__reason(fault->err));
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
	const struct culprit *culprit = &t->incident->cause.culprit;
	struct buffer text __buffer = {};

	event__put_details(&text, event, formats);
	if (event->tid != t->incident->crash.victim.tid || event->type <= EVENT_PROTECT)
		buffer__printf(&text, "  by %s[%u]", event->comm, event->tid);
	put_when(page, t, event->tai, event->cpu, false);
	page__put_cut(page,
		      culprit->call && culprit->tai == event->tai ? STYLE_STRONG : STYLE_PLAIN,
		      buffer__string(&text), 0);
	page__newline(page);
}

static bool is_on_crash_page(const struct timeline *t, const struct row *row)
{
	for (size_t i = 0; i < row->nr && t->incident->facts.has_address; i++) {
		if (page_of(t->faults[row->first + i].address) ==
		    page_of(t->incident->facts.address))
			return true;
	}
	return false;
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

void timeline__to_text(struct page *page, const struct incident *incident,
		       const struct formats *formats, bool all_faults)
{
	struct timeline t = { .incident = incident, .faults = incident->signals[0]->faults.at };
	const struct signal *signal = incident__signal(incident);
	size_t skipped = 0;

	list_rows(&t, !page->verbose);
	page__tab(page, LABEL_COLUMN);
	page__put(page, STYLE_STRONG, "Timeline");
	vec__for_each(row, &t.rows) {
		if (!row->event && t.nr_fault_rows-- > FAULT_ROWS && !page->verbose &&
		    !all_faults && !is_on_crash_page(&t, row)) {
			skipped += row->nr;
			continue;
		}
		put_skipped(page, &skipped);
		if (row->event)
			put_event(page, &t, row->event, formats);
		else
			put_faults(page, &t, row);
	}
	if (!incident->facts.is_page_fault || !incident->faults.nr) {
		put_when(page, &t, signal->tai, signal->cpu, true);
		page__put(page, STYLE_ALARM, "%s", signal_text(signal->signo).s);
		page__newline(page);
	}
	vec__exit(&t.rows);
}
