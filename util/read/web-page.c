// SPDX-License-Identifier: GPL-2.0-only
#include "read/web-page.h"

#include "base/log.h"
#include "render/groups.h"
#include "render/html/report-html.h"
#include "render/summary.h"

/* A browser chokes on many more. */
#define MAX_REPORTS 100

struct web_page {
	struct reading *reading;
	struct buffer *out;
	struct groups groups;
	struct hashmap shown; /* a set of the crashes' numbers */
	VEC(u64) earliest;
};

static void show(struct web_page *page, u64 id)
{
	if (page->shown.nr < MAX_REPORTS && !hashmap__get(&page->shown, id))
		hashmap__put(&page->shown, id, page);
}

static int count_crash(void *arg, struct crash *crash, u64 id)
{
	struct web_page *page = arg;

	reading__add_to_group(page->reading, &page->groups, crash, id);
	if (page->earliest.nr < MAX_REPORTS && !page->reading->is_grouped)
		vec__push(&page->earliest, id);
	return 0;
}

static int add_crash(void *arg, struct crash *crash, u64 id)
{
	struct web_page *page = arg;

	if (hashmap__get(&page->shown, id))
		reading__render(page->reading, crash,
				(struct rendering){ RENDER_HTML, id,
						    .verbose = page->reading->verbose },
				page->out);
	return 0;
}

static void begin(struct web_page *page)
{
	const struct groups *groups = &page->groups;
	const struct group *first = groups->total == 1 ? *groups->list.at : NULL;
	char *title __free = first ? xasprintf("%s: %s in %s", first->comm,
					       cause__kind(first->cause), first->place) :
				     xstrdup(groups__title(groups).s);

	html__begin_document(page->out, title);
	if (!first || page->reading->is_grouped)
		groups__to_html(page->out, groups, &page->shown);
}

static void end(struct web_page *page)
{
	struct reading *reading = page->reading;
	struct site_totals sites = tally__sites(&reading->tally, &reading->filter);
	u64 wanted = reading->is_grouped ? page->groups.list.nr : page->groups.total;
	char *totals __free = tally__describe(&reading->tally, sites.count);
	char *cut __free = xasprintf(
		"Only %zu of %llu reports are on the page; a filter or --crash chooses others.",
		page->shown.nr, wanted);

	if (page->shown.nr < wanted)
		say("warning: %s", cut);
	html__element(page->out, "footer", "segvmon: %s %s", totals,
		      page->shown.nr < wanted ? cut : "");
	html__end_document(page->out);
	vec__exit(&sites.list);
}

int reading__to_html(struct reading *reading, struct buffer *out)
{
	struct web_page page = { reading, out, { reading->group_by, .keeps_times = true } };
	int status;

	reading->analyzer.wants_fingerprints = true;
	reading__for_each_crash(reading, DEPTH_CAUSE, count_crash, &page);
	groups__sort(&page.groups);
	vec__for_each(group, &page.groups.list)
		show(&page, (*group)->first_id);
	vec__for_each(id, &page.earliest)
		show(&page, *id);
	status = reading->input.stream.failed && !page.groups.total ?
			 1 :
			 reading__check_crash_found(reading);
	if (!status) {
		begin(&page);
		reading__for_each_crash(reading, DEPTH_RENDERING, add_crash, &page);
		end(&page);
	}
	groups__exit(&page.groups);
	hashmap__exit(&page.shown, NULL);
	vec__exit(&page.earliest);
	return status;
}
