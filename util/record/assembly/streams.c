// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/streams.h"

#include <fcntl.h>

#include "base/clock.h"

/* More is read than the process wrote, for our own lines. */
#define OWN_LINES (2 * LAST_WORDS_BYTES)
/* For journald to have read the socket. */
#define JOURNAL_DELAY (100 * NSEC_PER_MSEC)

static void stream__exit(struct stream *stream)
{
	buffer__exit(&stream->text);
	buffer__exit(&stream->earlier);
	free(stream->path);
	*stream = (struct stream){};
}

void streams__exit(struct streams *streams)
{
	stream__exit(&streams->error);
	stream__exit(&streams->output);
}

bool stream__ask(const struct stream *stream, const struct root *root, int channel)
{
	bool is_output = stream->tail.end.flags & WORDS_FROM_STDOUT;
	int ours __close = open(is_output ? "/proc/self/fd/1" : "/proc/self/fd/2",
				O_PATH | O_CLOEXEC);

	return errand__say(channel, LEND_ROOT, (struct cursor){}, NULL, root ? root->dir : -1) &&
	       errand__say(channel, LEND_FILE, (struct cursor){}, NULL, ours) &&
	       errand__say(channel, READ_TAIL, cursor__of(&stream->tail, sizeof(stream->tail)),
			   stream->path, -1);
}

void stream__take_tail(struct stream *stream, const struct buffer *reply)
{
	struct cursor from = reply ? cursor__of(reply->data, reply->size) : (struct cursor){};
	u32 flags;

	free(stream->path);
	stream->path = NULL;
	if (!cursor__read(&from, &flags))
		return;
	stream->tail.end.flags = flags & ~WORDS_UNREAD;
	buffer__add(&stream->text, from.at, from.left);
	stream->is_condensed = true;
}

static void stream__begin(struct stream *stream, const struct stream_head *head, struct cursor path)
{
	struct tail_request *tail = &stream->tail;

	if (stream->journal)
		return;
	stream__exit(stream);
	tail->end = (struct stream_end){ head->kind,
					 head->fd == STDOUT_FILENO ? WORDS_FROM_STDOUT : 0,
					 head->nr_written };
	if (!head->nr_written)
		return;
	stream->init_fds = head->init_fds;
	stream->is_written_pipe = head->kind == STREAM_PIPE && head->position;
	if (head->kind == STREAM_FILE && head->position) {
		stream->path = path__from_reversed(&path, false);
		*tail = (struct tail_request){ tail->end, head->ino, head->position,
					       min(head->position,
						   min(head->nr_written, LONGEST_DUMP) + OWN_LINES),
					       head->dev };
		tail->end.is_cut = tail->size < tail->position;
	}
	/* Until the file has been read, or a buffer comes: a pipe's reader may have freed them. */
	if ((head->kind == STREAM_FILE || head->kind == STREAM_PIPE) && head->position)
		tail->end.flags |= WORDS_UNREAD;
	if (head->kind == STREAM_SOCKET && journal__is_present()) {
		stream->journal = JOURNAL_WANTED;
		stream->since = monotonic_ns();
	}
}

/* The text so far is of a terminal's buffers, of which the ring may have all, some or none. */
static void put_ring_first(struct stream *stream, const struct terminal_ring *ring)
{
	u64 oldest = ring->head_after - min(ring->head_after, TERMINAL_RING_BYTES);
	struct buffer all = {};
	size_t shared;

	/* The terminal may have been flushed between the two readings of its head. */
	for (u64 at = oldest; at < min(ring->head, ring->head_after); at++)
		buffer__putc(&all, (char)ring->bytes[at % TERMINAL_RING_BYTES]);
	shared = text_overlap(&all, &stream->text);
	/* Too much was on its way for the two to meet; or the ring has taken in later writes. */
	if (!shared && (stream->tail.end.flags & WORDS_PARTIAL)) {
		buffer__exit(&all);
		return;
	}
	stream->tail.end.flags &= ~WORDS_PARTIAL;
	stream->tail.end.is_cut = oldest != 0;
	if (!shared && all.size && stream->text.size &&
	    memmem(all.data, all.size, stream->text.data, stream->text.size))
		shared = stream->text.size;
	if (stream->text.size > shared)
		buffer__add(&all, stream->text.data + shared, stream->text.size - shared);
	buffer__exit(&stream->text);
	stream->text = all;
}

static void stream__add(struct stream *stream, enum output_place place, struct cursor from)
{
	struct stream_end *end = &stream->tail.end;

	if (!end->nr_written)
		return;
	if (place == OUTPUT_TERMINAL_RING) {
		if (from.left == sizeof(struct terminal_ring))
			put_ring_first(stream, (const void *)from.at);
		return;
	}
	if (place == OUTPUT_EARLIER_BUFFER && end->kind == STREAM_PIPE) {
		buffer__add(&stream->earlier, from.at, from.left);
		return;
	}
	if (place == OUTPUT_LONE_BUFFER)
		stream->text.size = 0;
	if (place == OUTPUT_LONE_BUFFER || end->kind == STREAM_PIPE)
		end->flags |= WORDS_PARTIAL;
	end->flags &= ~WORDS_UNREAD;
	buffer__add(&stream->text, stream->earlier.data, stream->earlier.size);
	buffer__add(&stream->text, from.at, from.left);
}

void streams__add(struct streams *streams, const struct section *section)
{
	struct cursor from = cursor__of(section + 1, section->size);
	struct stream_head head;

	if (section->type == SECTION_OUTPUT) {
		stream__add(streams->is_at_output ? &streams->output : &streams->error,
			    section->scope, from);
	} else if (cursor__read(&from, &head)) {
		streams->is_at_output = head.fd == STDOUT_FILENO;
		stream__begin(streams->is_at_output ? &streams->output : &streams->error, &head,
			      from);
	}
}

static bool may_have_words(struct stream *stream)
{
	if (stream->path || stream->journal)
		return true;
	if (!stream->is_condensed)
		stream_end__condense(&stream->tail.end, &stream->text);
	stream->is_condensed = true;
	return stream->text.size;
}

/* Then whatever is in standard error is another process's. */
static bool has_all_that_was_written(const struct stream *stream)
{
	return stream->tail.position && stream->tail.position == stream->tail.end.nr_written;
}

struct stream *streams__choose(struct streams *streams)
{
	if (may_have_words(&streams->error) && !has_all_that_was_written(&streams->output))
		return &streams->error;
	return may_have_words(&streams->output) ? &streams->output : &streams->error;
}

bool streams__await(struct streams *streams, struct journal *journal, u32 pid, u64 start,
		    bool give_up)
{
	struct stream *stream = streams->error.journal ? &streams->error : &streams->output;
	bool answered;

	if (stream->journal == JOURNAL_WANTED && !give_up &&
	    monotonic_ns() - stream->since > JOURNAL_DELAY && journal__ask(journal, pid, start))
		stream->journal = JOURNAL_ASKED;
	if (!stream->journal)
		return false;
	answered = stream->journal == JOURNAL_ASKED && journal__poll(journal);
	if (!answered && !give_up)
		return true;
	if (stream->journal == JOURNAL_ASKED)
		journal__finish(journal, &stream->text);
	if (!answered)
		stream->tail.end.flags |= stream->text.size ? WORDS_PARTIAL : WORDS_UNREAD;
	/* It has both streams. */
	streams->error.journal = streams->output.journal = JOURNAL_UNWANTED;
	return false;
}

struct last_words streams__last_words(struct streams *streams)
{
	struct stream *stream = streams__choose(streams);
	const struct stream_end *end = &stream->tail.end;
	u32 unread = (end->flags |
		      (has_all_that_was_written(stream) ? 0 : streams->error.tail.end.flags)) &
		     WORDS_UNREAD;
	const char *text = buffer__string(&stream->text);
	size_t length = strlen(text);

	if (!length)
		return (struct last_words){ end->kind, unread };
	return (struct last_words){ end->kind, end->flags | unread, text,
				    length < stream->text.size ? text + length + 1 : NULL };
}
