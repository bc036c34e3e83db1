// SPDX-License-Identifier: GPL-2.0-only
#include "base/files.h"
#include "base/progress.h"
#include "render/html/markup.h"
#include "render/page.h"

#define ELLIPSIS ".."

static const char *const codes[] = {
	[STYLE_PLAIN] = "\033[0m",
	[STYLE_STRONG] = "\033[1m",
	[STYLE_ALARM] = "\033[1;31m",
	[STYLE_FAINT] = "\033[2m",
};

void page__init_for_stdout(struct page *page, bool verbose)
{
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");

	*page = (struct page){
		.verbose = verbose,
		.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && term &&
			  strcmp(term, "dumb") != 0,
	};
}

void page__exit(struct page *page)
{
	buffer__exit(&page->text);
}

int page__flush(struct page *page)
{
	int err;

	progress__give_way(STDOUT_FILENO);
	err = write_all(STDOUT_FILENO, page->text.data, page->text.size);
	page->text.size = 0;
	return err;
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t count_characters(const char *text, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += starts_character(text[i]);
	return count;
}

/* How many bytes the first @count characters take. */
static size_t bytes_of(const char *text, size_t count)
{
	size_t size = 0;

	while (text[size] && (!starts_character(text[size]) || count--))
		size++;
	return size;
}

static void put_safe(struct page *page, enum style style, const char *text, size_t size)
{
	bool styled = page->colour && style != STYLE_PLAIN;

	if (styled)
		buffer__puts(&page->text, codes[style]);
	if (page->markup)
		markup__put(page, style, text, size);
	else
		buffer__add(&page->text, text, size);
	if (styled)
		buffer__puts(&page->text, codes[STYLE_PLAIN]);
	page->column += count_characters(text, size);
}

void page__put(struct page *page, enum style style, const char *format, ...)
{
	struct buffer raw __buffer = {};
	struct buffer safe __buffer = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&raw, format, args);
	va_end(args);
	buffer__put_escaped(&safe, buffer__string(&raw));
	put_safe(page, style, buffer__string(&safe), safe.size);
}

void page__put_cut(struct page *page, enum style style, const char *text, size_t limit)
{
	size_t end = limit ?: page__width(page), room = end > page->column ? end - page->column : 0;
	struct buffer safe __buffer = {};

	buffer__put_escaped(&safe, text);
	if (!page->verbose && !page->markup &&
	    count_characters(buffer__string(&safe), safe.size) > room) {
		safe.size = bytes_of(buffer__string(&safe), room - min(room, strlen(ELLIPSIS)));
		buffer__add(&safe, ELLIPSIS, min(room, strlen(ELLIPSIS)));
	}
	put_safe(page, style, buffer__string(&safe), safe.size);
}

void page__wrap(struct page *page, enum style style, const char *text)
{
	size_t indent = page->column, room = max(page__width(page), indent + 20) - indent;
	struct buffer safe __buffer = {};

	buffer__put_escaped(&safe, text);
	text = buffer__string(&safe);
	do {
		size_t size = page->markup ? strlen(text) : bytes_of(text, room), cut = size;

		while (text[size] && cut && text[cut] != ' ')
			cut--;
		size = cut ?: size;
		if (!page->column && indent)
			page__tab(page, indent);
		put_safe(page, style, text, size);
		page__newline(page);
		text += size + (text[size] == ' ');
	} while (*text);
}

/* Returns the length of the code at @text, or 0. */
static size_t take_style(const char *text, enum style *style)
{
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		if (starts_with(text, codes[i])) {
			*style = i;
			return strlen(codes[i]);
		}
	}
	return 0;
}

void page__put_styled(struct page *page, const char *text)
{
	enum style style = STYLE_PLAIN;

	while (*text) {
		size_t length = take_style(text, &style);

		if (*text == '\n') {
			page__newline(page);
			length = 1;
		} else if (!length) {
			length = 1 + strcspn(text + 1, "\033\n");
			page__put(page, style, "%.*s", (int)length, text);
		}
		text += length;
	}
	if (page->column)
		page__newline(page);
}

void page__tab(struct page *page, size_t column)
{
	if (page->markup)
		return markup__tab(page, column);
	do
		buffer__putc(&page->text, ' ');
	while (++page->column < column);
}

void page__newline(struct page *page)
{
	if (page->markup)
		return markup__newline(page);
	while (page->text.size && page->text.data[page->text.size - 1] == ' ')
		page->text.size--;
	buffer__putc(&page->text, '\n');
	page->column = 0;
}

void page__label(struct page *page, const char *text)
{
	if (page->markup)
		return markup__label(page, text);
	page__tab(page, LABEL_COLUMN);
	page__put(page, STYLE_STRONG, "%s", text);
}

void page__put_part(struct page *page, const char *label, const char *format, ...)
{
	struct buffer text __buffer = {};
	va_list args;

	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	page__label(page, label);
	page__tab(page, BODY_COLUMN);
	if (page->markup)
		page->markup->is_prose = true;
	page__wrap(page, STYLE_PLAIN, buffer__string(&text));
}

bool page__begin_details(struct page *page, const char *summary)
{
	if (page->markup) {
		buffer__puts(&page->text, page->verbose ? "<details open>" : "<details>");
		html__element(&page->text, "summary", "%s", summary);
	}
	return page->markup || page->verbose;
}

void page__end_details(struct page *page)
{
	if (page->markup)
		buffer__puts(&page->text, "</details>\n");
}

void page__quote(struct page *page, const char *file, u32 line, bool with_context)
{
	if (page->markup)
		markup__quote(page, file, line, with_context);
}

void tabs_to_spaces(char *text)
{
	while ((text = strchr(text, '\t')))
		*text = ' ';
}
