/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Text for people: columns, wrapping and colour. Every string is escaped on its way in. With
 * markup the same calls make HTML, and leave the wrapping to the browser.
 */
#ifndef SEGVMON_RENDER_PAGE_H
#define SEGVMON_RENDER_PAGE_H

#include "base/text.h"

#define PAGE_WIDTH 100
/* Where the parts of a crash have their labels, and their contents. */
#define LABEL_COLUMN 2
#define BODY_COLUMN  16

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_ALARM,
	STYLE_FAINT,
};

struct page {
	struct buffer text;
	size_t column;
	size_t width; /* 0 for PAGE_WIDTH */
	bool colour;
	bool verbose; /* nothing is folded or cut */
	struct markup *markup; /* NULL for plain text */
};

/* Colour for a terminal, unless NO_COLOR says otherwise. Call it before starting a pager. */
void page__init_for_stdout(struct page *page, bool verbose);
void page__exit(struct page *page);
/* Writes the text to stdout and empties it. Returns 0 or a negative errno. */
int page__flush(struct page *page);

void page__put(struct page *page, enum style style, const char *format, ...) __printf(3, 4);
/* Puts @text, cut to end before column @limit, or before the page's edge if that is 0. */
void page__put_cut(struct page *page, enum style style, const char *text, size_t limit);
/* Puts @text and a newline. Further lines start at the column that the first does. */
void page__wrap(struct page *page, enum style style, const char *text);
/* Puts lines that a page in colour has made. Any control but their styles is escaped. */
void page__put_styled(struct page *page, const char *text);
/* Moves to @column, or by one space if already there or past it. */
void page__tab(struct page *page, size_t column);
/* Begins a part of a crash. */
void page__label(struct page *page, const char *text);
/* A label, and beside it a paragraph. */
void page__put_part(struct page *page, const char *label, const char *format, ...) __printf(3, 4);
void page__newline(struct page *page);
/* Whether to put what only -v shows of the line before. If so, call the second after it. */
bool page__begin_details(struct page *page, const char *summary);
void page__end_details(struct page *page);
/* Quotes a line of source under the line before, if the page has room for that. */
void page__quote(struct page *page, const char *file, u32 line, bool with_context);

/* For a line of source or of output, whose tabs would be escaped. */
void tabs_to_spaces(char *text);

static inline size_t page__width(const struct page *page)
{
	return page->width ?: PAGE_WIDTH;
}

#endif
