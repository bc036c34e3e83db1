// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "render/page.h"
#include "render/summary.h"
#include "render/tui-lines.h"

const char group_heading[] = " count first    last     cause                   program         in";
const char rate_heading[] = "     pid process           faults/s  handled/s";

enum { PROGRAM_COLUMN = 49, PLACE_COLUMN = 65 };

void group_lines__exit(struct group_lines *lines)
{
	vec__for_each(line, &lines->list) {
		free(line->text);
		free(line->summary);
		free(line->programs);
	}
	vec__exit(&lines->list);
}

/* The time if it was today, in UTC; else the day. */
static struct text when_text(u64 utc)
{
	struct text date = date_text(utc), today = date_text(clock_ns(CLOCK_REALTIME));
	size_t day = strlen("2026-12-25");

	if (!utc)
		return textf("%-8s", "-");
	return textf("%.8s", date.s + (strncmp(date.s, today.s, day) ? strlen("20") : day + 1));
}

static char *take_line(struct page *page)
{
	page->column = 0;
	return buffer__take_string(&page->text);
}

void group_lines__build(struct group_lines *lines, struct groups *groups, const char *filter)
{
	struct page page = {};

	group_lines__exit(lines);
	groups__sort(groups);
	vec__for_each(entry, &groups->list) {
		const struct group *group = *entry;
		char *programs __free = group__list_programs(group);
		char *text;

		page__put(&page, STYLE_PLAIN, "%6llu %s %s %s", group->count,
			  when_text(group->first_utc).s, when_text(group->last_utc).s,
			  cause__kind(group->cause));
		page__tab(&page, PROGRAM_COLUMN);
		page__put_cut(&page, STYLE_PLAIN, group__programs(group).s, PLACE_COLUMN - 1);
		page__tab(&page, PLACE_COLUMN);
		page__put(&page, STYLE_PLAIN, "%s", group->place);
		text = take_line(&page);
		if (!strcasestr(text, filter) && !strcasestr(programs, filter)) {
			free(text);
			continue;
		}
		vec__push(&lines->list, (struct group_line){ group->signature, group->count, text,
							     xstrdup(group->summary),
							     group->programs.list.nr > 1 ?
								     xasprintf("In %s", programs) :
								     NULL });
	}
}

void rate_lines__build(struct strings *lines, const struct dashboard *dashboard, const char *filter)
{
	struct page page = {};

	strings__exit(lines);
	vec__for_each(rate, &dashboard->rates) {
		char *text __free = NULL;

		page__put(&page, STYLE_PLAIN, "%8u %.15s", rate->pid, rate->comm);
		page__tab(&page, 25);
		page__put(&page, STYLE_PLAIN, "%10llu %10llu", rate->faults, rate->handled);
		text = take_line(&page);
		if (strcasestr(text, filter))
			strings__add(lines, "%s", text);
	}
}

char *totals_line(const struct dashboard *dashboard, bool frozen)
{
	const struct counters *losses = &dashboard->losses;

	return xasprintf(" segvmon  %s%s  lost: %llu crashes, %llu faults, %llu other%s%s",
			 crashes_text(dashboard->groups.total, dashboard->groups.running).s,
			 dashboard->undecided ? textf(", %llu undecided", dashboard->undecided).s :
						"",
			 losses->lost_crashes, losses->lost_faults, losses->lost_other,
			 frozen ? "  [frozen]" : "", dashboard->ended ? "  [ended]" : "");
}

void lines__split(struct strings *lines, const char *text)
{
	strings__exit(lines);
	while (*text) {
		int length = (int)strcspn(text, "\n");

		strings__add(lines, "%.*s", length, text);
		text += length + !!text[length];
	}
}

static void put_paragraph(struct page *page, const char *text)
{
	page__tab(page, 1);
	page__wrap(page, STYLE_PLAIN, text);
}

void preview_lines__build(struct strings *lines, const struct group_line *line,
			  const struct strings *report, size_t width)
{
	struct page page = { .width = width };

	if (line->programs)
		put_paragraph(&page, line->programs);
	if (!report || !report->list.nr)
		put_paragraph(&page, line->summary);
	lines__split(lines, buffer__string(&page.text));
	for (size_t i = 0; report && i < report->list.nr; i++) {
		if (*report->list.at[i])
			strings__add(lines, "%s", report->list.at[i]);
	}
	page__exit(&page);
}
