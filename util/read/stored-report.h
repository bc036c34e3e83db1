/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The report that `export --to=bundle` stores in a crash's record, ahead of the evidence, so
 * that a reader needs no binary. segvmon-bundle(5) has the bytes.
 */
#ifndef SEGVMON_READ_STORED_REPORT_H
#define SEGVMON_READ_STORED_REPORT_H

#include "base/cursor.h"
#include "model/record.h"
#include "render/page.h"

#define MAX_STORED_TEXTS 8

struct stored_text {
	u64 width; /* 0 for the verbose one */
	struct cursor bytes;
};

/* It points into the record. */
struct stored_report {
	struct cursor json;
	struct stored_text
		texts[MAX_STORED_TEXTS]; /* only in format 2, whose JSON lacks some of the text */
	size_t nr_texts;
	bool has_evidence;
};

/* Returns whether @record has one. It only finds the parts, and so is safe outside the sandbox. */
bool stored_report__find(struct stored_report *report, const struct record *record);
/* Whether a report is all that @record has. */
bool record__is_scrubbed(const struct record *record);

/* Begins a record's data. */
void stored_report__add_json(struct buffer *to, const struct buffer *json);

/* The rest is for the sandbox. */

/* Puts the text that suits @page best, as that of crash @id. Returns false if there is none. */
bool stored_report__to_text(struct page *page, const struct stored_report *report, u64 id);

#endif
