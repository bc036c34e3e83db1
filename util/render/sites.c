// SPDX-License-Identifier: GPL-2.0-only
#include "render/sites.h"
#include "base/json.h"
#include "model/signals.h"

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
