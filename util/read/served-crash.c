// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "format/encode.h"
#include "format/report-json.h"
#include "read/served-crash.h"
#include "render/export/core.h"
#include "render/export/event-line.h"
#include "render/export/minidump.h"
#include "render/html/report-html.h"
#include "render/report-text.h"
#include "render/scrub.h"
#include "runtimes/frames.h"

/* The memory that a stored report may take: this much, and more for each byte of its file. */
#define REPORT_ALLOWANCE (48 * MiB)
#define REPORT_EXPANSION (4 * KiB)

void served_crash__close(struct served_crash *crash)
{
	analysis__exit(&crash->analysis);
	crash->analysis = (struct analysis){};
	crash->shows_stored = crash->explained = false;
}

void served_crash__exit(struct served_crash *crash)
{
	served_crash__close(crash);
	buffer__exit(&crash->data);
	streamed_faults__exit(&crash->streamed);
}

/* Either way, call report__exit(). */
static int get_report(struct report *report, struct served_crash *crash,
		      const struct crash_request *request, enum report_extent extent)
{
	int err = 0;

	if (!crash->shows_stored)
		report__build(report, &crash->analysis,
			      &(struct report_options){ extent, request->known,
							request->rendering.history,
							crash->formats });
	else
		err = report__parse(report, crash->stored.json, crash->max_memory);
	report->id = request->rendering.id;
	if (!err && request->scrub && extent > REPORT_WHO)
		report__scrub(report);
	return err;
}

static void set_problem(struct served_crash *crash, const char *why)
{
	snprintf(crash->head.problem, sizeof(crash->head.problem), "%s", why);
}

static void open_stored(struct served_crash *crash, const struct crash_request *request)
{
	struct report report __cleanup(report__exit);
	struct report_head *head = &crash->head;
	const struct frame *headline;
	int err;

	crash->max_memory = REPORT_ALLOWANCE + request->stored_size * REPORT_EXPANSION;
	crash->shows_stored = crash->explained = true;
	err = get_report(&report, crash, request, REPORT_WHOLE);
	if (err) {
		set_problem(crash, err == -E2BIG ? "its stored report would take more memory than "
						   "a file of its size may" :
						   "its stored report is not the JSON of a crash");
		return;
	}
	headline = stack__headline(&report.stack, stack__own_script_frame(&report.script));
	if (!report.function && headline)
		report.function = report__keep(&report, frame__label(headline));
	report_head__take(head, &report);
	head->outcome = outcome__parse(report.outcome);
	head->local_pid = report.process.ns_pid;
	head->signature.is_unsure = !report.signature;
	head->signature.value = report.signature ?: hash_string(head->cause, head->place);
}

static void take_head(struct served_crash *crash, const struct crash_request *request,
		      enum report_extent extent)
{
	struct report report __cleanup(report__exit);

	get_report(&report, crash, request, extent);
	report_head__take(&crash->head, &report);
}

void served_crash__open(struct served_crash *crash, const struct crash_request *request,
			struct cursor *from)
{
	struct record record = { RECORD_CRASH, request->version, .size = request->size };
	struct streamed_faults *streamed = &crash->streamed;
	const char *why;

	served_crash__close(crash);
	memset(&crash->head, 0, sizeof(crash->head));
	crash->data.size = streamed->nearby.nr = streamed->older.nr = 0;
	buffer__add(&crash->data, cursor__take(from, request->size), request->size);
	for (size_t i = 0; i < request->nr_nearby; i++)
		cursor__read(from, vec__push(&streamed->nearby, (struct event){}));
	for (size_t i = 0; i < request->nr_older; i++)
		cursor__read(from, vec__push(&streamed->older, (struct page_fault){}));
	record.data = crash->data.data;
	if (stored_report__find(&crash->stored, &record) &&
	    !(request->reexamine && crash->stored.has_evidence)) {
		open_stored(crash, request);
	} else if (analysis__open(&crash->analysis, crash->symbols, &record, &why)) {
		set_problem(crash, why);
	} else {
		report_head__init(&crash->head, &crash->analysis);
		if (crash->head.outcome != OUTCOME_HANDLED)
			take_head(crash, request, REPORT_WHO);
	}
}

static void explain(struct served_crash *crash, const struct crash_request *request)
{
	struct crash_request own = { .scrub = request->scrub };

	crash->explained = true;
	analysis__explain(&crash->analysis, &crash->streamed);
	/* A scrubbed summary is worded from the stacks. */
	take_head(crash, &own, request->scrub ? REPORT_STACKS : REPORT_VERDICT);
	crash->head.signature = crash->analysis.signature;
	/* So that it stands for a group of its own. */
	if (crash->head.signature.is_unsure)
		crash->head.signature.value = ~crash->head.signature.value;
}

static void write_text(struct served_crash *crash, const struct report *report,
		       const struct crash_request *request, struct buffer *to)
{
	const struct rendering *how = &request->rendering;
	struct page page = { *to, 0, how->width, how->colour, how->verbose };

	if (request->scrub || !crash->shows_stored ||
	    !stored_report__to_text(&page, &crash->stored, how->id))
		report__to_text(&page, report, how->history);
	*to = page.text;
}

static void write_bundled(struct served_crash *crash, const struct report *report, bool scrub,
			  struct buffer *to)
{
	struct buffer json __buffer = {};

	report__to_json(&json, report, true);
	stored_report__add_json(to, &json);
	if (!scrub)
		snapshot__encode(&crash->analysis.snapshot, to);
}

static enum report_extent extent_of(const struct rendering *how)
{
	if (how->kind == RENDER_FINGERPRINT)
		return REPORT_STACKS;
	if (how->kind == RENDER_BUNDLED || how->kind == RENDER_HTML)
		return REPORT_WITH_FIGURES;
	return how->verbose ? REPORT_WITH_MAPPINGS : REPORT_WHOLE;
}

static void write_report(struct served_crash *crash, struct crash_request request,
			 struct buffer *to)
{
	enum rendering_kind kind = request.rendering.kind;
	struct report report __cleanup(report__exit);

	request.scrub |= kind == RENDER_EVENT || kind == RENDER_JOURNAL;
	if (get_report(&report, crash, &request, extent_of(&request.rendering)))
		return;
	if (kind == RENDER_TEXT)
		write_text(crash, &report, &request, to);
	else if (kind == RENDER_JSON)
		report__to_json(to, &report, false);
	else if (kind == RENDER_HTML)
		report__to_html(to, &report, request.rendering.verbose, request.rendering.history);
	else if (kind == RENDER_EVENT)
		export_event_line(to, &report);
	else if (kind == RENDER_JOURNAL)
		export_journal_entry(to, &report);
	else if (kind == RENDER_FINGERPRINT)
		buffer__add(to, &report.fingerprint, sizeof(report.fingerprint));
	else
		write_bundled(crash, &report, request.scrub, to);
}

static void render(struct served_crash *crash, const struct crash_request *request,
		   struct buffer *to)
{
	enum rendering_kind kind = request->rendering.kind;

	if (kind == RENDER_BUNDLED && crash->shows_stored && !request->scrub)
		buffer__add(to, crash->data.data, crash->data.size);
	else if (kind != RENDER_CORE && kind != RENDER_MINIDUMP && kind != RENDER_PROGRAM_PATH)
		write_report(crash, *request, to);
	else if (crash->shows_stored)
		return;
	else if (kind == RENDER_CORE)
		export_core(to, &crash->analysis);
	else if (kind == RENDER_MINIDUMP)
		export_minidump(to, &crash->analysis);
	else
		buffer__puts(to, export_core__program(&crash->analysis) ?: "");
}

void served_crash__answer(struct served_crash *crash, const struct crash_request *request,
			  struct buffer *to)
{
	bool is_crash = outcome__has_report(crash->head.outcome);

	if (is_crash && request->depth != DEPTH_OUTCOME && !crash->explained)
		explain(crash, request);
	if (request->depth != DEPTH_RENDERING)
		buffer__add(to, &crash->head, sizeof(crash->head));
	else if (is_crash)
		render(crash, request, to);
}
