// SPDX-License-Identifier: GPL-2.0-only
#include "record/helper/condense.h"

#include "base/text.h"
#include "bpf_skel/context-samples.h"
#include "runtimes/headlines.h"
#include "runtimes/written-stack.h"

#define OWN_PREFIX     "segvmon: "
#define HEADLINE_BYTES 3072 /* with what follows it, which is mostly the stack that matters */
#define LEAST_REPEATS  2

static size_t end_of_line(const struct buffer *text, size_t at)
{
	const u8 *newline = memchr(text->data + at, '\n', text->size - at);

	return newline ? (size_t)(newline - text->data) + 1 : text->size;
}

/* Drops our own lines, NULs, and the returns that a terminal adds. */
static void tidy(struct buffer *text, enum stream_kind kind)
{
	size_t kept = 0, at = 0;

	buffer__string(text);
	while (at < text->size) {
		const char *rest = (const char *)text->data + at;

		if (*rest == *OWN_PREFIX && starts_with(rest, OWN_PREFIX)) {
			at = end_of_line(text, at);
			continue;
		}
		if (*rest && !(kind == STREAM_TERMINAL && rest[0] == '\r' && rest[1] == '\n'))
			text->data[kept++] = *rest;
		at++;
	}
	text->size = kept;
}

/* Where the whole lines among the last @size bytes begin; or if there are none, those bytes. */
static size_t start_of_last(const struct buffer *text, size_t size)
{
	size_t start = text->size - size, line = end_of_line(text, start ? start - 1 : 0);

	return line < text->size ? line : start;
}

/* Standard output is often a program's data. */
static bool is_text(const struct buffer *text)
{
	for (size_t at = text->size - min(text->size, LAST_WORDS_BYTES); at < text->size; at++) {
		if (text->data[at] < ' ' &&
		    (!text->data[at] || !strchr("\a\b\t\n\f\r\e", text->data[at])))
			return false;
	}
	return true;
}

static void fold_repeats(struct buffer *text)
{
	struct buffer folded = {};

	for (size_t at = 0, next; at < text->size; at = next) {
		size_t length = end_of_line(text, at) - at, repeats;

		next = at + length;
		while (text->size - next >= length &&
		       !memcmp(text->data + at, text->data + next, length))
			next += length;
		repeats = (next - at) / length - 1;
		if (repeats < LEAST_REPEATS) {
			buffer__add(&folded, text->data + at, next - at);
			continue;
		}
		buffer__add(&folded, text->data + at, length);
		if (length > 1)
			buffer__printf(&folded, "[repeated %zu more times]\n", repeats);
	}
	buffer__exit(text);
	*text = folded;
}

static size_t count_lines(const struct buffer *text, size_t at, size_t end)
{
	size_t nr = 0;

	for (; at < end; at = end_of_line(text, at))
		nr++;
	return nr;
}

static void keep_headline_and_end(struct buffer *text)
{
	const char *all = buffer__string(text), *headline = headline__find(all), *newline;
	size_t end = start_of_last(text, LAST_WORDS_BYTES),
	       start = headline ? (size_t)(headline - all) : end, cut;
	struct buffer kept = {};

	if (!headline || start + HEADLINE_BYTES >= end) {
		buffer__consume(text, min(start, end));
		return;
	}
	newline = memrchr(headline, '\n', HEADLINE_BYTES);
	cut = newline ? (size_t)(newline - all) : start + HEADLINE_BYTES;
	buffer__printf(&kept, "%.*s\n[%s left out]\n%s", (int)(cut - start), headline,
		       count_text(count_lines(text, cut + 1, end), "line", "lines").s, all + end);
	buffer__exit(text);
	*text = kept;
}

size_t text_overlap(const struct buffer *older, const struct buffer *newer)
{
	size_t size = min(older->size, newer->size);

	while (size && memcmp(older->data + older->size - size, newer->data, size) != 0)
		size--;
	return size;
}

void stream_end__condense(struct stream_end *end, struct buffer *text)
{
	struct buffer stack __buffer = {};

	if ((end->flags & WORDS_FROM_STDOUT) && !is_text(text))
		text->size = 0;
	/* A line that has lost its beginning may be one of ours. */
	if (end->is_cut && text->size)
		buffer__consume(text, start_of_last(text, text->size));
	tidy(text, end->kind);
	if (text->size > end->nr_written && end->kind != STREAM_SOCKET) {
		buffer__consume(text, start_of_last(text, end->nr_written));
		end->flags = (end->flags & WORDS_FROM_STDOUT) | WORDS_SHARED;
	} else if (text->size == end->nr_written) {
		end->flags &= ~WORDS_PARTIAL;
	}
	written_stack__excerpt(buffer__string(text), &stack);
	fold_repeats(text);
	if (text->size > LAST_WORDS_BYTES)
		keep_headline_and_end(text);
	if (stack.size) {
		buffer__putc(text, '\0');
		buffer__add(text, stack.data, stack.size);
	}
}
