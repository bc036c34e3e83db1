// SPDX-License-Identifier: GPL-2.0-only
/* The table of groups, each with a chart of its crashes over the time of them all. */
#include "render/groups.h"
#include "render/html/report-html.h"

#define NR_BARS	     48
#define CHART_HEIGHT 36
#define LEAST_BAR    3

struct table {
	struct buffer *out;
	const struct groups *groups;
	const struct hashmap *shown;
	u64 first, last; /* in UTC; a time of 0 is not known */
};

static void put_chart(const struct table *t, const struct group *group)
{
	u64 counts[NR_BARS] = {}, most = 0, step = (t->last - t->first) / NR_BARS + 1;

	vec__for_each(time, &group->times) {
		u64 count = *time ? ++counts[(*time - t->first) / step] : 0;

		most = max(most, count);
	}
	if (!most)
		return;
	buffer__printf(t->out, "<svg height=%d><rect class=band width=100%% height=100%% />",
		       CHART_HEIGHT);
	for (int i = 0; i < NR_BARS; i++) {
		u64 height = max(counts[i] * CHART_HEIGHT / most, LEAST_BAR);

		if (counts[i])
			buffer__printf(t->out,
				       "<rect class=bar x=%.2f%% width=%.2f%% y=%llu height=%llu>"
				       "<title>%llu from %s</title></rect>",
				       100.0 * i / NR_BARS, 85.0 / NR_BARS, CHART_HEIGHT - height,
				       height, counts[i], date_text(t->first + i * step).s);
	}
	buffer__puts(t->out, "</svg>");
	if (t->last > t->first && most > 1)
		html__element(t->out, "div class=faint", "at most %llu in %s", most,
			      duration_text(step).s);
}

static void put_title(const struct table *t, const struct group *group)
{
	bool is_shown = hashmap__get(t->shown, group->first_id);

	buffer__printf(t->out, "<p><a%s>",
		       is_shown ? textf(" href=#crash-%llu", group->first_id).s : "");
	if (group__is_one_bug(group))
		html__element(t->out, "b", "%s in %s", cause__kind(group->cause), group->place);
	else
		html__element(t->out, "b", "%s", group->key);
	buffer__puts(t->out, "</a> ");
	if (group__is_one_bug(group))
		html__element(t->out, "code class=faint", "%s", group->key);
	buffer__puts(t->out, "</p>");
}

static void put_group(const struct table *t, const struct group *group)
{
	char *programs __free = group__list_programs(group);
	char *span __free = group__describe_span(group);

	buffer__printf(t->out, "<tr><td>%llu</td><td>", group->count);
	put_title(t, group);
	html__element(t->out, "p", "%s",
		      group__is_one_bug(group) ? group->summary :
						 group__share_text(group, t->groups).s);
	html__element(t->out, "p class=faint", "In %s; %s", programs, span);
	buffer__puts(t->out, "</td><td>");
	put_chart(t, group);
	buffer__puts(t->out, "</td></tr>\n");
}

void groups__to_html(struct buffer *out, const struct groups *groups, const struct hashmap *shown)
{
	struct table t = { out, groups, shown, .first = ~0ULL };

	vec__for_each(group, &groups->list) {
		vec__for_each(time, &(*group)->times) {
			t.first = min(t.first, *time ?: t.first);
			t.last = max(t.last, *time);
		}
	}
	html__element(out, "h1", "%s", groups__title(groups).s);
	buffer__printf(out, "\n<table>\n<tr><th>Count</th><th>By %s</th><th>Over time (UTC)",
		       group_key__name(groups->by));
	if (t.last)
		buffer__printf(out, "<div class=span><span>%.19s</span><span>%.19s</span></div>",
			       date_text(t.first).s, date_text(t.last).s);
	buffer__puts(out, "</th></tr>\n");
	vec__for_each(group, &groups->list)
		put_group(&t, *group);
	buffer__puts(out, "</table>\n");
}
