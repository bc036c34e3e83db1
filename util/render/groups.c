// SPDX-License-Identifier: GPL-2.0-only
#include "render/groups.h"
#include "base/json.h"
#include "render/summary.h"

#define BRIEF_GROUPS 20

enum { KEY_COLUMN = 8, CAUSE_COLUMN = 26, PROGRAM_COLUMN = 51, PLACE_COLUMN = 68 };

struct text group__share_text(const struct group *group, const struct groups *groups)
{
	return textf("%.0f%% of all, with several signatures",
		     100.0 * (double)group->count / (double)groups->total);
}

/* A core that came through a pipe has no time. */
static struct text when_text(u64 utc)
{
	return utc ? date_text(utc) : textf("at an unknown time");
}

char *group__describe_span(const struct group *group)
{
	return xasprintf("first %s (%s %llu), last %s", when_text(group->first_utc).s,
			 group->first_is_running ? "snapshot" : "crash", group->first_id,
			 when_text(group->last_utc).s);
}

struct text groups__title(const struct groups *groups)
{
	return textf("%s in %s", crashes_text(groups->total, groups->running).s,
		     count_text(groups->list.nr, "group", "groups").s);
}

static void put_row(struct page *page, enum style style, const char *cause, const char *program,
		    const char *place)
{
	page__put(page, style, "%s", cause);
	page__tab(page, PROGRAM_COLUMN);
	page__put(page, style, "%s", program);
	page__tab(page, PLACE_COLUMN);
	page__put_cut(page, style, place, 0);
}

static void put_key(struct page *page, const char *count, enum style style, const char *key)
{
	page__put(page, STYLE_STRONG, "%6s", count);
	page__tab(page, KEY_COLUMN);
	page__put(page, style, "%s", key);
	page__tab(page, CAUSE_COLUMN);
}

static void put_remark(struct page *page, enum style style, const char *text)
{
	page__tab(page, KEY_COLUMN);
	page__wrap(page, style, text);
}

static void put_group(struct page *page, const struct groups *groups, const struct group *group,
		      bool brief)
{
	char *names __free = group__list_programs(group);
	char *programs __free = xasprintf("in %s", names);
	char *span __free = group__describe_span(group);
	bool is_one = group__is_one_bug(group);

	put_key(page, textf("%llu", group->count).s, STYLE_PLAIN, group->key);
	if (is_one)
		put_row(page, STYLE_PLAIN, cause__kind(group->cause), group__programs(group).s,
			group->place);
	else
		page__put(page, STYLE_PLAIN, "%s", group__share_text(group, groups).s);
	page__newline(page);
	if (group->programs.list.nr > 1 || (!is_one && groups->by != GROUP_COMM))
		put_remark(page, STYLE_PLAIN, programs);
	if (brief)
		return;
	put_remark(page, STYLE_FAINT, span);
	if (is_one)
		put_remark(page, STYLE_PLAIN, group->summary);
	page__newline(page);
}

void groups__to_text(struct page *page, const struct groups *groups, bool brief)
{
	size_t nr = brief && !page->verbose ? min(groups->list.nr, BRIEF_GROUPS) : groups->list.nr;

	if (!nr)
		return;
	page__put(page, STYLE_STRONG, "%s", groups__title(groups).s);
	page__newline(page);
	page__newline(page);
	put_key(page, "count", STYLE_STRONG, group_key__name(groups->by));
	put_row(page, STYLE_STRONG, "cause", "program", "in");
	page__newline(page);
	for (size_t i = 0; i < nr; i++)
		put_group(page, groups, groups->list.at[i], brief);
	if (nr < groups->list.nr) {
		page__put(page, STYLE_FAINT, "        ... %zu more (--group)",
			  groups->list.nr - nr);
		page__newline(page);
	}
	if (brief)
		page__newline(page);
}

static void put_tai(struct buffer *out, const char *key, u64 tai)
{
	if (tai)
		json__uint(out, key, tai);
	else
		json__null(out, key);
}

static void group__to_json(struct buffer *out, const struct group *group, enum group_key by)
{
	bool one = group__is_one_bug(group);

	json__begin(out, NULL, '{');
	json__id(out, "signature", !group->mixed && !group->is_unsure ? group->signature : 0);
	json__uint(out, "count", group->count);
	put_tai(out, "first_tai", group->first_tai);
	put_tai(out, "last_tai", group->last_tai);
	json__string(out, "first_time", group->first_utc ? rfc3339_text(group->first_utc).s : NULL);
	json__string(out, "last_time", group->last_utc ? rfc3339_text(group->last_utc).s : NULL);
	json__uint(out, "first_id", group->first_id);
	json__string(out, "by", group_key__name(by));
	json__string(out, "key", group->key);
	json__string(out, "cause", one || by == GROUP_CAUSE ? cause__kind(group->cause) : NULL);
	json__string(out, "comm",
		     group->programs.list.nr == 1 && (one || by == GROUP_COMM) ? group->comm :
										 NULL);
	json__string(out, "function", one ? group->place : NULL);
	json__string(out, "summary", one ? group->summary : NULL);
	json__begin(out, "programs", '[');
	vec__for_each(name, &group->programs.list)
		json__string(out, NULL, *name);
	json__end(out, ']');
	if (by == GROUP_FINGERPRINT)
		json__string(out, "fingerprint", group->has_fingerprint ? group->key : NULL);
	if (by == GROUP_CPU || by == GROUP_HOST)
		json__string(out, "host", group->host);
	if (by == GROUP_CPU && group->cpu == CPU_UNKNOWN)
		json__string(out, "cpu", NULL);
	else if (by == GROUP_CPU)
		json__uint(out, "cpu", group->cpu);
	json__end_line(out);
}

void groups__to_json(struct buffer *out, const struct groups *groups)
{
	vec__for_each(group, &groups->list)
		group__to_json(out, *group, groups->by);
}
