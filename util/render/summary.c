// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "model/signals.h"
#include "render/summary.h"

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
