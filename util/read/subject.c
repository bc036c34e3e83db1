// SPDX-License-Identifier: GPL-2.0-only
#include "read/subject.h"

#include <stdio.h>

#include "render/export/core.h"
#include "render/export/event-line.h"
#include "format/encode.h"
#include "render/crash-json.h"
#include "render/crash-text.h"
#include "render/scrub.h"
#include "render/scrubbed-text.h"

/* What the full-screen view asks for on a terminal of 80 columns. */
#define NARROW_WIDTH 79
/* The memory that a stored report may take: this much, and more for each byte of its file. */
#define REPORT_ALLOWANCE (48 * MiB)
#define REPORT_EXPANSION (4 * KiB)

void subject__close(struct subject *subject)
{
	analysis__exit(&subject->analysis);
	subject->analysis = (struct analysis){};
	document__drop(&subject->stored_json);
	subject->explained = false;
}

void subject__exit(struct subject *subject)
{
	subject__close(subject);
	buffer__exit(&subject->data);
	streamed_faults__exit(&subject->streamed);
}

static void open_stored(struct subject *subject, size_t stored_size)
{
	struct cursor json = subject->stored.json;
	bool fits = document__cost(json.at, json.left) <=
		    REPORT_ALLOWANCE + stored_size * REPORT_EXPANSION;

	subject->stored_json = fits ? document__parse(json.at, json.left) : NULL;
	report_head__of_document(&subject->head, subject->stored_json);
	if (!fits)
		snprintf(subject->head.problem, sizeof(subject->head.problem),
			 "its stored report would take more memory than a file of its size may");
}

void subject__open(struct subject *subject, const struct crash_request *request,
		   struct cursor *from)
{
	struct record record = { RECORD_CRASH, request->version, .size = request->size };
	struct streamed_faults *streamed = &subject->streamed;
	struct stored_report *stored = &subject->stored;
	const char *problem;

	subject__close(subject);
	subject->data.size = streamed->nearby.nr = streamed->older.nr = 0;
	buffer__add(&subject->data, cursor__take(from, request->size), request->size);
	for (size_t i = 0; i < request->nr_nearby; i++)
		cursor__read(from, vec__push(&streamed->nearby, (struct event){}));
	for (size_t i = 0; i < request->nr_older; i++)
		cursor__read(from, vec__push(&streamed->older, (struct page_fault){}));
	record.data = subject->data.data;
	if (stored_report__find(stored, &record) && !(request->reexamine && stored->has_evidence)) {
		open_stored(subject, request->stored_size);
		return;
	}
	problem = analysis__open(&subject->analysis, subject->symbols, &record);
	report_head__init(&subject->head, &subject->analysis);
	snprintf(subject->head.problem, sizeof(subject->head.problem), "%s", problem ?: "");
}

static void open_account(struct account *account, struct subject *subject,
			 const struct crash_request *request)
{
	*account = (struct account){ .id = request->rendering.id, .formats = subject->formats };
	account->is_brief = request->depth != DEPTH_RENDERING ||
			    request->rendering.kind == RENDER_FINGERPRINT;
	account__init(account, &subject->analysis, &request->known, request->rendering.history);
}

static void write_whole_json(struct subject *subject, const struct crash_request *request,
			     struct buffer *to)
{
	struct account account;

	if (subject->stored_json) {
		document__set_number(subject->stored_json, "id", request->rendering.id);
		document__to_json(to, subject->stored_json);
		return;
	}
	open_account(&account, subject, request);
	account__to_json(to, &account);
	account__exit(&account);
}

/* Whatever is written for --scrub, or as an event, is made from this and nothing else. */
static struct json_object *get_scrubbed(struct subject *subject,
					const struct crash_request *request)
{
	struct json_object *whole __document = NULL;
	struct buffer json __buffer = {};

	write_whole_json(subject, request, &json);
	whole = document__parse(json.data, json.size);
	return scrub(whole);
}

static void explain(struct subject *subject, const struct crash_request *request)
{
	struct json_object *scrubbed __document = NULL;
	struct words words;

	subject->explained = true;
	if (!subject->stored_json) {
		analysis__explain(&subject->analysis, &subject->streamed);
		words__init(&words, &subject->analysis, &(struct identity){});
		report_head__explain(&subject->head, &subject->analysis, words.summary);
		words__exit(&words);
	}
	if (request->scrub) {
		scrubbed = get_scrubbed(subject, request);
		report_head__reword(&subject->head, scrubbed);
	}
}

static void write_json(struct subject *subject, const struct crash_request *request,
		       struct buffer *to)
{
	struct json_object *scrubbed __document = request->scrub ? get_scrubbed(subject, request) :
								   NULL;

	if (scrubbed)
		document__to_json(to, scrubbed);
	else
		write_whole_json(subject, request, to);
}

static void write_text(struct subject *subject, const struct crash_request *request,
		       struct buffer *to)
{
	const struct rendering *how = &request->rendering;
	struct page page = { *to, 0, how->width, how->colour, how->verbose };
	struct json_object *scrubbed __document = NULL;
	struct account account;

	if (!request->scrub && !subject->stored_json) {
		open_account(&account, subject, request);
		account__to_text(&page, &account, how->history);
		account__exit(&account);
	} else if (request->scrub || !stored_report__to_text(&page, &subject->stored, how->id)) {
		scrubbed = get_scrubbed(subject, request);
		scrubbed__to_text(&page, scrubbed);
	}
	*to = page.text;
}

static void write_core(struct subject *subject, const struct crash_request *request __maybe_unused,
		       struct buffer *to)
{
	if (!subject->stored_json)
		export_core(to, &subject->analysis);
}

static void write_program_path(struct subject *subject,
			       const struct crash_request *request __maybe_unused,
			       struct buffer *to)
{
	if (!subject->stored_json)
		buffer__puts(to, export_core__program(&subject->analysis) ?: "");
}

static void write_event(struct subject *subject, const struct crash_request *request,
			struct buffer *to)
{
	struct json_object *scrubbed __document = get_scrubbed(subject, request);

	if (request->rendering.kind == RENDER_JOURNAL)
		export_journal_entry(to, scrubbed);
	else
		export_event_line(to, scrubbed);
}

static void write_fingerprint(struct subject *subject, const struct crash_request *request,
			      struct buffer *to)
{
	u64 fingerprint = document__hex(subject->stored_json, "fingerprint");
	struct account account;

	if (!subject->stored_json) {
		open_account(&account, subject, request);
		fingerprint = account.fingerprint;
		account__exit(&account);
	}
	buffer__add(to, &fingerprint, sizeof(fingerprint));
}

static void add_texts(struct subject *subject, const struct crash_request *request,
		      struct buffer *to)
{
	struct page pages[] = { { .colour = true },
				{ .colour = true, .width = NARROW_WIDTH },
				{ .colour = true, .verbose = true } };
	struct account account;

	open_account(&account, subject, request);
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		account__to_text(&pages[i], &account, false);
		stored_report__add_text(to, &pages[i]);
		page__exit(&pages[i]);
	}
	account__exit(&account);
}

static void write_bundled(struct subject *subject, const struct crash_request *request,
			  struct buffer *to)
{
	struct buffer json __buffer = {};

	if (subject->stored_json && !request->scrub) {
		buffer__add(to, subject->data.data, subject->data.size);
		return;
	}
	write_json(subject, request, &json);
	stored_report__add_json(to, &json);
	if (request->scrub)
		return;
	add_texts(subject, request, to);
	snapshot__encode(&subject->analysis.snapshot, to);
}

void subject__answer(struct subject *subject, const struct crash_request *request,
		     struct buffer *to)
{
	static void (*const writers[])(struct subject *, const struct crash_request *,
				       struct buffer *) = {
		[RENDER_TEXT] = write_text,
		[RENDER_JSON] = write_json,
		[RENDER_CORE] = write_core,
		[RENDER_EVENT] = write_event,
		[RENDER_JOURNAL] = write_event,
		[RENDER_FINGERPRINT] = write_fingerprint,
		[RENDER_PROGRAM_PATH] = write_program_path,
		[RENDER_BUNDLED] = write_bundled,
	};
	bool is_crash = outcome__is_crash(subject->head.outcome);

	if (is_crash && request->depth != DEPTH_OUTCOME && !subject->explained)
		explain(subject, request);
	if (request->depth != DEPTH_RENDERING)
		buffer__add(to, &subject->head, sizeof(subject->head));
	else if (is_crash)
		writers[request->rendering.kind](subject, request, to);
}
