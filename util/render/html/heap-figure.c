// SPDX-License-Identifier: GPL-2.0-only
/* The blocks around heap damage, one under another, each with some of its words. */
#include "render/html/report-html.h"

#define LEAST_TEXT 4 /* characters */

/* In quotes if it is printable up to its end or to zeros. Six such bytes may be a pointer. */
static struct text word_text(const struct report_word *word)
{
	char bytes[WORD_SIZE + 1] = "";
	size_t size = min(word->size, WORD_SIZE), length = 0;

	if (!word->value.known)
		return textf("no value");
	memcpy(bytes, &word->value.value, size);
	while (bytes[length] >= ' ' && bytes[length] <= '~')
		length++;
	if (length == size ||
	    (length >= LEAST_TEXT && !(word->value.value >> length * 8) && length != 6))
		return textf("\"%s\"", bytes);
	return word->value.value ? textf("0x%llx", word->value.value) : textf("0");
}

static void put_word(struct buffer *out, const struct report_heap_block *block,
		     const struct report_word *word)
{
	bool is_header = word->address < block->address;

	buffer__printf(out, "<code class=\"%s %s\" title=0x%llx>%s", is_header ? "header" : "",
		       word->is_marked ? "marked" : "", word->address, is_header ? "header " : "");
	html__text(out, word_text(word).s);
	buffer__puts(out, "</code>");
}

static void put_gap(struct buffer *out, u64 start, u64 end)
{
	if (start < end)
		html__element(out, "code class=faint", "... %s ...", size_text(end - start).s);
}

static void put_block(struct buffer *out, const struct report_heap_block *block)
{
	u64 next = block->address;

	buffer__printf(out, "<div class=\"lane %s %s\"><div class=name>",
		       block->is_suspect ? "suspect" : "", block->state ? "free" : "");
	html__element(out, block->is_suspect ? "b" : "span", "%s%s%s%s%s", block->owner ?: "",
		      block->owner ? ": " : "",
		      block->size ? count_text(block->size, "byte", "bytes").s : "size unknown",
		      block->state ? ", " : "", block->state ?: "");
	buffer__printf(out, "<code>0x%llx</code></div><div class=block>", block->address);
	vec__for_each(word, &block->words) {
		put_gap(out, next, word->address);
		put_word(out, block, word);
		next = word->address + word->size;
	}
	put_gap(out, next, block->address + block->size);
	buffer__puts(out, "</div></div>\n");
}

void report__draw_heap(struct buffer *out, const struct report *report)
{
	buffer__puts(out, "<figure class=heap>\n");
	vec__for_each(block, &report->heap_blocks)
		put_block(out, block);
	buffer__puts(out, "<figcaption>");
	html__element(out, "span class=marked", "%s", report->heap_mark ?: "?");
	buffer__puts(out, "Addresses rise downwards, 8 bytes to a word. The block in question has "
			  "a heavy frame."
			  "</figcaption></figure>\n");
}
