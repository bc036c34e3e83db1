// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "model/signals.h"
#include "render/summary.h"

#define BRIEF_GROUPS 20

enum { KEY_COLUMN = 8, CAUSE_COLUMN = 26, PROGRAM_COLUMN = 51, PLACE_COLUMN = 68 };

/* Returns whether there was anything to list. */
static bool list_losses(struct buffer *out, const struct counters *losses, u64 undecided)
{
	const struct text parts[] = {
		count_text(losses->lost_crashes, "crash", "crashes"),
		count_text(losses->lost_faults, "page fault", "page faults"),
		count_text(losses->lost_other, "other sample", "other samples"),
	};
	size_t start = out->size;

	if (undecided)
		buffer__printf(out, "%llu undecided (report --handled)", undecided);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].s[0] != '0')
			buffer__printf(out, "%s%s lost", out->size > start ? ", " : "", parts[i].s);
	}
	return out->size > start;
}

void describe_losses(struct buffer *out, const struct counters *losses, u64 undecided)
{
	if (!list_losses(out, losses, undecided))
		buffer__puts(out, "nothing lost");
}

void describe_losses_at_least(struct buffer *out, const struct counters *losses, u64 undecided)
{
	if (list_losses(out, losses, undecided))
		buffer__puts(out, ", ");
	buffer__puts(out, "but the recording was cut short");
}

struct text crashes_text(u64 total, u64 running)
{
	struct text crashes = count_text(total - running, "crash", "crashes"),
		    snapshots = count_text(running, "snapshot", "snapshots");

	if (!running)
		return crashes;
	return total == running ? snapshots : textf("%s, %s", crashes.s, snapshots.s);
}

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

static void put_listed(struct page *page, enum style style, const char *const cells[])
{
	static const size_t columns[] = { 7, 28, 53, 62, 86 };

	page__put(page, style, "%5s", *cells++);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		page__tab(page, columns[i]);
		page__put(page, style, "%s", cells[i]);
	}
	page__newline(page);
}

void list__put_heading(struct page *page)
{
	put_listed(page, STYLE_STRONG, LIST("crash", "time", "process", "signal", "cause", "in"));
}

void list__put_crash(struct page *page, const struct report_head *head, u64 id)
{
	u64 utc = head->tai - (u64)head->tai_offset * NSEC_PER_SEC;

	put_listed(page, STYLE_PLAIN,
		   LIST(textf("%llu", id).s, utc ? textf("%.19s", date_text(utc).s).s : "-",
			textf("%s[%u]", head->process_comm, head->pid).s,
			head->signo ? signal_text(head->signo).s : "-", cause__kind(head->cause),
			head->place));
}

void tally__to_text(struct page *page, const struct tally *tally, u64 handled)
{
	const struct {
		const char *name;
		u64 count;
	} rows[] = {
		{ "crashes", tally->crashes - tally->running },
		{ "undecided", tally->undecided.nr },
		{ "handled signals", handled },
		{ "page faults kept", tally->faults },
		{ "lost crashes", tally->losses.lost_crashes },
		{ "lost page faults", tally->losses.lost_faults },
		{ "lost other samples", tally->losses.lost_other },
		{ "late samples", tally->losses.late },
		{ "damaged records", tally->damaged },
		{ "files cut short", tally->cut_short },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		page__put(page, STYLE_PLAIN, "%-20s %12llu", rows[i].name, rows[i].count);
		page__newline(page);
	}
}

void tally__to_json(struct buffer *out, const struct tally *tally, u64 handled)
{
	json__begin(out, NULL, '{');
	json__uint(out, "crashes", tally->crashes - tally->running);
	json__uint(out, "handled", handled);
	json__uint(out, "faults", tally->faults);
	json__begin(out, "lost", '{');
	json__uint(out, "crashes", tally->losses.lost_crashes);
	json__uint(out, "faults", tally->losses.lost_faults);
	json__uint(out, "other", tally->losses.lost_other);
	json__end(out, '}');
	json__uint(out, "late", tally->losses.late);
	json__uint(out, "damaged", tally->damaged);
	json__uint(out, "undecided", tally->undecided.nr);
	json__uint(out, "cut_short", tally->cut_short);
	json__end_line(out);
}

char *tally__describe(const struct tally *tally, u64 handled)
{
	struct buffer text = {};

	buffer__printf(&text, "%s, ", crashes_text(tally->crashes, tally->running).s);
	if (handled)
		buffer__printf(&text, "%s (--handled), ",
			       count_text(handled, "handled signal", "handled signals").s);
	if (tally->damaged)
		buffer__printf(&text, "%s skipped, ",
			       count_text(tally->damaged, "damaged record", "damaged records").s);
	if (tally->cut_short)
		describe_losses_at_least(&text, &tally->losses, tally->undecided.nr);
	else if (!tally->cut_cores)
		describe_losses(&text, &tally->losses, tally->undecided.nr);
	else
		buffer__printf(&text, "%s%s cut short",
			       list_losses(&text, &tally->losses, tally->undecided.nr) ? ", " : "",
			       count_text(tally->cut_cores, "core", "cores").s);
	buffer__puts(&text, tally->damaged && !tally->cut_short ? " while recording." : ".");
	return buffer__take_string(&text);
}

void tally__to_footer(struct page *page, const struct tally *tally, u64 handled)
{
	bool is_alarming = tally->losses.lost_crashes || tally->damaged || tally->cut_short ||
			   tally->undecided.nr;
	char *text __free = tally__describe(tally, handled);

	page__wrap(page, is_alarming ? STYLE_ALARM : STYLE_PLAIN, text);
}

static struct frame name_site(const struct handled_site *site, const struct tally *tally,
			      struct namer namer)
{
	struct frame frame = { .ip = site->key.ip, .module = tally__module_of(tally, &site->key) };

	namer.name(namer.arg, &frame);
	return frame;
}

static void put_site_heading(struct page *page, enum outcome outcome)
{
	page__put(page, STYLE_STRONG, "%10s  %-23s %-25s %s", outcome__name(outcome), "signal",
		  "process", "in");
	page__newline(page);
}

static void put_site(struct page *page, const struct handled_site *site, u64 count,
		     const struct frame *frame)
{
	enum { PROCESS = 36, SITE = 62 };
	char *name __free = frame__label(frame);

	page__put(page, STYLE_PLAIN, "%10llu  ", count);
	if (site->key.pid) {
		page__put(page, STYLE_PLAIN, "%s (%s)", signal_text(site->key.signo).s,
			  si_code_text(site->key.signo, site->code).s);
		page__tab(page, PROCESS);
		page__put(page, STYLE_PLAIN, "%s[%u]", site->comm, site->key.pid);
		page__tab(page, SITE);
	}
	page__put_cut(page, STYLE_PLAIN,
		      site->key.pid ? name : "at sites that the kernel's table had no room for", 0);
	page__newline(page);
}

void sites__to_text(struct page *page, const struct site_totals *sites, const struct tally *tally,
		    struct namer namer)
{
	struct frame frame;

	if (sites->list.nr) {
		put_site_heading(page, OUTCOME_HANDLED);
		vec__for_each(total, &sites->list) {
			frame = name_site(&(*total)->site, tally, namer);
			put_site(page, &(*total)->site, site_total__handled(*total), &frame);
		}
		page__newline(page);
	}
	if (!tally->undecided.nr)
		return;
	put_site_heading(page, OUTCOME_UNDECIDED);
	vec__for_each(site, &tally->undecided) {
		frame = name_site(site, tally, namer);
		put_site(page, site, site->count, &frame);
	}
	page__wrap(
		page, STYLE_FAINT,
		"The evidence cannot tell whether each of these processes survived its signal, or "
		"was still in the handler when it ended. Its binaries "
		"(--buildid-dir, --symfs) or a copy of its stack (--stack-size) may settle that.");
	page__newline(page);
}

static void site__to_json(struct buffer *out, const struct handled_site *site, enum outcome outcome,
			  u64 count, const struct frame *frame)
{
	json__begin(out, NULL, '{');
	json__string(out, "outcome", outcome__name(outcome));
	json__uint(out, "count", count);
	json__uint(out, "first_tai", site->first_tai);
	json__uint(out, "last_tai", site->last_tai);
	json__begin(out, "process", '{');
	json__uint(out, "rootns_pid", site->key.pid);
	json__string(out, "comm", site->comm);
	json__end(out, '}');
	json__string(out, "signal", site->key.pid ? signal_text(site->key.signo).s : NULL);
	json__int(out, "si_code", site->code);
	json__hex(out, "ip", site->key.ip);
	json__string(out, "function", frame->function);
	json__string(out, "module", frame->module ? frame->module->path : NULL);
	json__string(out, "offset", frame->module ? textf("0x%llx", frame->offset).s : NULL);
	json__end_line(out);
}

void sites__to_json(struct buffer *out, const struct site_totals *sites, const struct tally *tally,
		    struct namer namer)
{
	struct frame frame;

	vec__for_each(total, &sites->list) {
		frame = name_site(&(*total)->site, tally, namer);
		site__to_json(out, &(*total)->site, OUTCOME_HANDLED, site_total__handled(*total),
			      &frame);
	}
	vec__for_each(site, &tally->undecided) {
		frame = name_site(site, tally, namer);
		site__to_json(out, site, OUTCOME_UNDECIDED, site->count, &frame);
	}
}
