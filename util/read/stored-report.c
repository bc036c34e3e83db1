// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "read/stored-report.h"

#define SECTION_JSON 128
#define SECTION_TEXT 129
#define FIRST_FORMAT 2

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

void stored_report__add_json(struct buffer *to, const struct buffer *json)
{
	buffer__add_varint(to, SECTION_JSON);
	buffer__add_varint(to, 0);
	buffer__add_varint(to, json->size);
	buffer__add(to, json->data, json->size);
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
