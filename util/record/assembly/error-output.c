// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/error-output.h"

#include <fcntl.h>

#include "base/clock.h"

#define OWN_PREFIX "segvmon: "
/* Of a file, more is read than is kept: some of it may be our own lines. */
#define FILE_TAIL (2 * LAST_WORDS_BYTES)
/* For journald to have read the socket. */
#define JOURNAL_DELAY (100 * NSEC_PER_MSEC)

void error_output__exit(struct error_output *output)
{
	buffer__exit(&output->text);
	free(output->path);
	*output = (struct error_output){};
}

bool error_output__ask(const struct error_output *output, const struct root *root, int channel)
{
	int ours __close = open("/proc/self/fd/2", O_PATH | O_CLOEXEC);

	return errand__say(channel, LEND_ROOT, (struct cursor){}, NULL, root ? root->dir : -1) &&
	       errand__say(channel, LEND_FILE, (struct cursor){}, NULL, ours) &&
	       errand__say(channel, READ_TAIL, cursor__of(&output->tail, sizeof(output->tail)),
			   output->path, -1);
}

void error_output__take_tail(struct error_output *output, const struct buffer *tail)
{
	buffer__add(&output->text, tail->data, tail->size);
	output->flags &= ~WORDS_UNREAD;
	output->is_cut = tail->size < output->tail.end;
}

static void begin(struct error_output *output, struct cursor from)
{
	struct error_stream stream;

	if (output->journal || !cursor__read(&from, &stream))
		return;
	error_output__exit(output);
	output->kind = stream.kind;
	output->nr_written = stream.nr_written;
	if (!stream.nr_written)
		return;
	if (stream.kind == STREAM_FILE && stream.position) {
		output->path = path__from_reversed(&from, false);
		output->tail = (struct tail_request){ stream.ino, stream.position,
						      min(stream.position, FILE_TAIL), stream.dev };
	}
	/* Until the file has been read, or a buffer comes: a pipe's reader may have freed them all.
	 */
	if ((stream.kind == STREAM_FILE || stream.kind == STREAM_PIPE) && stream.position)
		output->flags |= WORDS_UNREAD;
	if (stream.kind == STREAM_SOCKET && journal__is_present()) {
		output->journal = JOURNAL_WANTED;
		output->since = monotonic_ns();
	}
}

/* The length of the longest end of @older with which @newer begins. */
static size_t overlap(const struct buffer *older, const struct buffer *newer)
{
	size_t size = min(older->size, newer->size);

	while (size && memcmp(older->data + older->size - size, newer->data, size) != 0)
		size--;
	return size;
}

/* The text so far is of a terminal's buffers, of which the ring may have all, some or none. */
static void put_ring_first(struct error_output *output, const struct terminal_ring *ring)
{
	u64 oldest = ring->head_after - min(ring->head_after, TERMINAL_RING_BYTES);
	struct buffer all = {};
	size_t shared;

	/* The terminal may have been flushed between the two readings of its head. */
	for (u64 at = oldest; at < min(ring->head, ring->head_after); at++)
		buffer__putc(&all, (char)ring->bytes[at % TERMINAL_RING_BYTES]);
	shared = overlap(&all, &output->text);
	/* Too much was on its way for the two to meet; or the ring has taken in later writes. */
	if (!shared && (output->flags & WORDS_PARTIAL)) {
		buffer__exit(&all);
		return;
	}
	output->flags &= ~WORDS_PARTIAL;
	output->is_cut = oldest;
	if (!shared && all.size && output->text.size &&
	    memmem(all.data, all.size, output->text.data, output->text.size))
		shared = output->text.size;
	if (output->text.size > shared)
		buffer__add(&all, output->text.data + shared, output->text.size - shared);
	buffer__exit(&output->text);
	output->text = all;
}

void error_output__add(struct error_output *output, const struct section *section)
{
	struct cursor from = cursor__of(section + 1, section->size);

	if (section->type == SECTION_ERROR_STREAM) {
		begin(output, from);
	} else if (!output->nr_written) {
		return;
	} else if (section->scope == OUTPUT_TERMINAL_RING) {
		if (from.left == sizeof(struct terminal_ring))
			put_ring_first(output, (const void *)from.at);
	} else {
		if (section->scope == OUTPUT_LONE_BUFFER)
			output->text.size = 0;
		if (section->scope == OUTPUT_LONE_BUFFER || output->kind == STREAM_PIPE)
			output->flags |= WORDS_PARTIAL;
		output->flags &= ~WORDS_UNREAD;
		buffer__add(&output->text, from.at, from.left);
	}
}

bool error_output__await(struct error_output *output, struct journal *journal, u32 pid, u64 start,
			 bool give_up)
{
	bool answered;

	if (output->journal == JOURNAL_WANTED && !give_up &&
	    monotonic_ns() - output->since > JOURNAL_DELAY && journal__ask(journal, pid, start))
		output->journal = JOURNAL_ASKED;
	if (!output->journal)
		return false;
	answered = output->journal == JOURNAL_ASKED && journal__poll(journal);
	if (!answered && !give_up)
		return true;
	if (output->journal == JOURNAL_ASKED)
		journal__finish(journal, &output->text);
	if (!answered)
		output->flags |= output->text.size ? WORDS_PARTIAL : WORDS_UNREAD;
	output->journal = JOURNAL_UNWANTED;
	return false;
}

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

		if (!strncmp(rest, OWN_PREFIX, strlen(OWN_PREFIX))) {
			at = end_of_line(text, at);
			continue;
		}
		if (*rest && !(kind == STREAM_TERMINAL && rest[0] == '\r' && rest[1] == '\n'))
			text->data[kept++] = *rest;
		at++;
	}
	text->size = kept;
}

/* Keeps the whole lines among the last @size bytes; or if there are none, those bytes. */
static void keep_last(struct buffer *text, size_t size)
{
	size_t start = text->size - size, line = end_of_line(text, start ? start - 1 : 0);

	buffer__consume(text, line < text->size ? line : start);
}

struct last_words error_output__last_words(struct error_output *output)
{
	struct buffer *text = &output->text;

	/* A line that has lost its beginning may be one of ours. */
	if (output->is_cut && text->size)
		keep_last(text, text->size);
	tidy(text, output->kind);
	if (text->size > output->nr_written && output->kind != STREAM_SOCKET) {
		keep_last(text, output->nr_written);
		output->flags = WORDS_SHARED;
	} else if (text->size == output->nr_written) {
		output->flags &= ~WORDS_PARTIAL;
	}
	if (text->size > LAST_WORDS_BYTES)
		keep_last(text, LAST_WORDS_BYTES);
	if (!text->size)
		return (struct last_words){ output->kind, output->flags & WORDS_UNREAD };
	return (struct last_words){ output->kind, output->flags, buffer__string(text) };
}
