/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The HTML behind a struct page. A label begins a section, a line is a row, and each tab begins
 * a cell that is at least as wide as its column of the text.
 */
#ifndef SEGVMON_RENDER_HTML_MARKUP_H
#define SEGVMON_RENDER_HTML_MARKUP_H

#include "model/report.h"
#include "render/html/html.h"
#include "render/page.h"

/* The caller sets the first, and zeroes the rest. */
struct markup {
	const struct report *report; /* whose source is quoted */
	struct buffer row, cell; /* as far as they have come */
	size_t cell_column;
	bool is_in_section;
	bool is_prose; /* of the row */
};

/* For page.c. @text has no controls. */
void markup__put(struct page *page, enum style style, const char *text, size_t size);
void markup__tab(struct page *page, size_t column);
void markup__newline(struct page *page);
void markup__label(struct page *page, const char *text);
void markup__quote(struct page *page, const char *file, u32 line, bool with_context);

/* Closes what is open, and frees what it holds. The page can be used further. */
void markup__finish(struct page *page);

#endif
