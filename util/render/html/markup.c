// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/markup.h"

#define MAX_CONTEXT 3
#define TAB_WIDTH   4

void markup__put(struct page *page, enum style style, const char *text, size_t size)
{
	static const char *const tags[] = {
		[STYLE_PLAIN] = "span",
		[STYLE_STRONG] = "span class=strong",
		[STYLE_ALARM] = "span class=alarm",
		[STYLE_FAINT] = "span class=faint",
	};

	if (size)
		html__element(&page->markup->cell, tags[style], "%.*s", (int)size, text);
}

/* A @width of 0 is for the last. */
static void end_cell(struct markup *markup, size_t width)
{
	buffer__printf(&markup->row, "<div%s>%s</div>",
		       width ? textf(" style=--w:%zuch", width).s : "",
		       buffer__string(&markup->cell));
	markup->cell.size = 0;
}

void markup__tab(struct page *page, size_t column)
{
	struct markup *markup = page->markup;
	size_t start = max(markup->cell_column, BODY_COLUMN);

	if (markup->cell.size || column > start)
		end_cell(markup, column > start ? column - start - 1 : 0);
	page->column = max(column, page->column + 1);
	markup->cell_column = column;
}

void markup__newline(struct page *page)
{
	struct markup *markup = page->markup;

	if (markup->cell.size)
		end_cell(markup, 0);
	if (markup->row.size)
		buffer__printf(&page->text, "<div class=%s>%s</div>\n",
			       markup->is_prose ? "prose" : "row", buffer__string(&markup->row));
	markup->row.size = markup->cell_column = page->column = 0;
	markup->is_prose = false;
}

void markup__finish(struct page *page)
{
	struct markup *markup = page->markup;

	markup__newline(page);
	if (markup->is_in_section)
		buffer__puts(&page->text, "</div></section>\n");
	markup->is_in_section = false;
	buffer__exit(&markup->row);
	buffer__exit(&markup->cell);
}

void markup__label(struct page *page, const char *text)
{
	if (!*text)
		return;
	markup__finish(page);
	buffer__puts(&page->text, "<section>");
	html__element(&page->text, "h3", "%s", text);
	buffer__puts(&page->text, "<div>\n");
	page->markup->is_in_section = true;
}

/* For the caller to free. */
static char *without_tabs(const char *line)
{
	struct buffer text = {};

	for (; *line; line++) {
		if (*line == '\t')
			buffer__printf(&text, "%*s", (int)(TAB_WIDTH - text.size % TAB_WIDTH), "");
		else
			buffer__putc(&text, *line);
	}
	return buffer__take_string(&text);
}

void markup__quote(struct page *page, const char *file, u32 line, bool with_context)
{
	const struct report *report = page->markup->report;
	u32 context = with_context ? MAX_CONTEXT : 0, first = line;
	struct strings lines = {};
	size_t indent = ~0UL;
	const char *text;

	if (!report__find_source(report, file, line))
		return;
	while (line - first < context && report__find_source(report, file, first - 1))
		first--;
	while (lines.list.nr <= line - first + context &&
	       (text = report__find_source(report, file, first + lines.list.nr))) {
		text = strings__keep(&lines, without_tabs(text));
		if (text[strspn(text, " ")])
			indent = min(indent, strspn(text, " "));
	}
	buffer__puts(&page->text, "<pre>");
	for (size_t i = 0; i < lines.list.nr; i++) {
		buffer__printf(&page->text, "<span%s><i>%6zu  </i>",
			       with_context && first + i == line ? " class=here" : "", first + i);
		html__text(&page->text, lines.list.at[i] + min(indent, strlen(lines.list.at[i])));
		buffer__puts(&page->text, "</span>");
	}
	buffer__puts(&page->text, "</pre>\n");
	strings__exit(&lines);
}
