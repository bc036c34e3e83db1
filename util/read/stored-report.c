// SPDX-License-Identifier: GPL-2.0-only
#include "read/stored-report.h"

#include <stdio.h>

#include "base/parse.h"
#include "model/signals.h"
#include "render/document-stack.h"

#define SECTION_JSON 128
#define SECTION_TEXT 129
#define FIRST_FORMAT 2

#define set_text(array, text) snprintf(array, sizeof(array), "%s", text)

/* Takes the next section only if it is of @type. */
static bool take_section(struct cursor *from, u64 type, struct cursor *body)
{
	struct cursor rest = *from;

	if (cursor__varint(&rest) != type)
		return false;
	cursor__varint(&rest);
	*body = cursor__slice(&rest, cursor__varint(&rest));
	*from = rest;
	return true;
}

bool stored_report__find(struct stored_report *report, const struct record *record)
{
	struct cursor from = cursor__of(record->data, record->size), body;

	*report = (struct stored_report){};
	if (record->version < FIRST_FORMAT || !take_section(&from, SECTION_JSON, &report->json))
		return false;
	while (take_section(&from, SECTION_TEXT, &body)) {
		u64 width = cursor__varint(&body);

		if (report->nr_texts < MAX_STORED_TEXTS && body.left)
			report->texts[report->nr_texts++] = (struct stored_text){ width, body };
	}
	report->has_evidence = from.left;
	return true;
}

bool record__is_scrubbed(const struct record *record)
{
	struct stored_report report;

	return stored_report__find(&report, record) && !report.has_evidence;
}

static void add_section(struct buffer *to, u64 type, const struct buffer *body)
{
	buffer__add_varint(to, type);
	buffer__add_varint(to, 0);
	buffer__add_varint(to, body->size);
	buffer__add(to, body->data, body->size);
}

void stored_report__add_json(struct buffer *to, const struct buffer *json)
{
	add_section(to, SECTION_JSON, json);
}

void stored_report__add_text(struct buffer *to, const struct page *page)
{
	struct buffer body __buffer = {};

	buffer__add_varint(&body, page->verbose ? 0 : page__width(page));
	buffer__add(&body, page->text.data, page->text.size);
	add_section(to, SECTION_TEXT, &body);
}

/* Less is better. One that is too wide is worse than any that fits. */
static u64 misfit(const struct stored_text *text, const struct page *page)
{
	u64 width = page__width(page);

	if (page->verbose != !text->width)
		return ~0ULL;
	return text->width <= width ? width - text->width : text->width;
}

bool stored_report__to_text(struct page *page, const struct stored_report *report, u64 id)
{
	const struct stored_text *best = report->texts;
	char *text __free = NULL;
	char *heading;

	if (!report->nr_texts)
		return false;
	for (size_t i = 1; i < report->nr_texts; i++) {
		if (misfit(&report->texts[i], page) < misfit(best, page))
			best = &report->texts[i];
	}
	text = xstrndup((const char *)best->bytes.at, best->bytes.left);
	/* It was stored as crash 0, since its number depends on what is read with it. */
	heading = strstr(text, "Crash 0");
	if (heading) {
		char *stored __free = text;

		text = xasprintf("%.*sCrash %llu%s", (int)(heading - stored), stored, id,
				 heading + strlen("Crash 0"));
	}
	page__put_styled(page, text);
	return true;
}

void report_head__reword(struct report_head *head, struct json_object *crash)
{
	struct document_stack stack;
	char *place __free = NULL;

	document_stack__init(&stack, crash, crash);
	place = stack.subject ? frame__label(stack.subject) : NULL;
	set_text(head->place, document__string(crash, "function") ?: place ?: "?");
	set_text(head->summary, document__text(crash, "cause.summary"));
	document_stack__exit(&stack);
}

void report_head__of_document(struct report_head *head, struct json_object *crash)
{
	u64 causes = causes__of_kind(document__text(crash, "cause.kind"));
	bool killed = !strcmp(document__text(crash, "outcome"), "killed");
	struct date utc;

	memset(head, 0, sizeof(*head));
	if (!document__string(crash, "cause.kind") ||
	    !parse_date(document__text(crash, "time"), &utc)) {
		set_text(head->problem, "its stored report is not the JSON of a crash");
		return;
	}
	head->outcome = killed ? OUTCOME_KILLED : OUTCOME_EXITED;
	head->pid = document__number(crash, "process.rootns_pid");
	head->local_pid = document__number(crash, "process.ns_pid");
	head->tid = document__number(crash, "thread.rootns_tid");
	head->cpu = document__number(crash, "cpu");
	head->signo = signal__parse(document__text(crash, "signal"));
	head->code = (int)document__number(crash, "si_code");
	head->tai = document__number(crash, "tai");
	head->tai_offset = (s32)((s64)(head->tai - utc.first) / (s64)NSEC_PER_SEC);
	set_text(head->comm, document__text(crash, "thread.comm"));
	set_text(head->process_comm, document__text(crash, "process.comm"));
	set_text(head->host, document__text(crash, "host"));
	/* A later release may know more kinds. */
	head->cause = causes ? (enum cause_id)__builtin_ctzll(causes) : CAUSE_unknown;
	report_head__reword(head, crash);
	head->signature.is_unsure = !document__hex(crash, "signature");
	head->signature.value = document__hex(crash, "signature") ?:
					hash_string(head->cause, head->place);
}
