// SPDX-License-Identifier: GPL-2.0-only
#include "store/reader.h"
#include <errno.h>
#include <sys/file.h>
#include "base/log.h"
#include "base/text.h"
#include "model/limits.h"
#include "store/sniff.h"

#define READ_SIZE    (256 * KiB)
#define MAX_WARNINGS 10
/* A file with no frame this far in is taken for something else. */
#define SEARCH_LIMIT (MAX_RECORD_SIZE + MiB)

bool is_being_written(int fd)
{
	if (flock(fd, LOCK_SH | LOCK_NB))
		return errno == EWOULDBLOCK;
	flock(fd, LOCK_UN);
	return false;
}

void reader__init(struct reader *reader, int fd, const char *name)
{
	/* Now and not at the end, by when the recorder may have added to it and gone. */
	*reader = (struct reader){ .fd = fd, .name = name, .is_live = is_being_written(fd) };
}

void reader__exit(struct reader *reader)
{
	buffer__exit(&reader->window);
}

static size_t available(const struct reader *reader)
{
	return reader->window.size - reader->at;
}

static u64 position(const struct reader *reader)
{
	return reader->window_offset + reader->at;
}

static int give_up(struct reader *reader)
{
	reader->failed = reader->ended = true;
	reader->in_damage = false;
	reader->at = reader->window.size;
	return 0;
}

/* Reads until @size bytes are at hand or the input ends. Returns 0 or -EAGAIN. */
static int fill(struct reader *reader, size_t size)
{
	while (available(reader) < size && !reader->ended) {
		ssize_t got;

		reader->window_offset += reader->at;
		buffer__consume(&reader->window, reader->at);
		reader->at = 0;
		got = read(reader->fd, buffer__reserve(&reader->window, READ_SIZE), READ_SIZE);
		if (got < 0 && errno == EAGAIN)
			return -EAGAIN;
		if (got < 0 && errno != EINTR) {
			say("cannot read %s: %m", reader->name);
			return give_up(reader);
		}
		reader->window.size += max(got, 0);
		reader->ended = !got;
	}
	return 0;
}

static __printf(2, 3) void complain(struct reader *reader, const char *format, ...)
{
	struct buffer text __buffer = {};
	va_list args;

	if (++reader->nr_damaged > MAX_WARNINGS + 1)
		return;
	va_start(args, format);
	buffer__vprintf(&text, format, args);
	va_end(args);
	say("warning: %s: %s", reader->name,
	    reader->nr_damaged > MAX_WARNINGS ? "more damage follows" : buffer__string(&text));
}

/* Leaves the byte at hand, and moves to the next that could start a frame. */
static void skip_damage(struct reader *reader, bool maybe_torn)
{
	const u8 *next;

	if (!reader->in_damage) {
		reader->in_damage = true;
		reader->maybe_torn = maybe_torn;
		reader->damage_start = position(reader);
	}
	reader->at++;
	next = memchr(reader->window.data + reader->at, FORMAT_MAGIC[0], available(reader));
	reader->at = next ? (size_t)(next - reader->window.data) : reader->window.size;
}

static void note_cut(struct reader *reader, bool is_torn)
{
	if (reader->nr_cut_short++ < MAX_WARNINGS)
		say("warning: %s was cut short%s, so later crashes may be missing: "
		    "its recorder was killed or could not write, or it was copied too early",
		    reader->name, is_torn ? " and its last record is torn" : "");
}

static void end_damage(struct reader *reader, bool at_end)
{
	u64 size = position(reader) - reader->damage_start;

	if (!reader->in_damage)
		return;
	reader->in_damage = false;
	if (at_end && reader->maybe_torn) {
		if (reader->is_live)
			say("warning: %s: the last record is torn, as it is still being written",
			    reader->name);
		else
			note_cut(reader, true);
		reader->awaits_end = false;
	} else if (at_end && !reader->started) {
		say("%s is not a segvmon recording; give the file that segvmon record wrote",
		    reader->name);
		give_up(reader);
	} else {
		complain(reader, "%s at offset %llu are damaged and were skipped",
			 count_text(size, "byte", "bytes").s, reader->damage_start);
	}
}

static void end_input(struct reader *reader)
{
	end_damage(reader, true);
	if (reader->awaits_end && !reader->is_live)
		note_cut(reader, false);
	reader->awaits_end = false;
}

/* Returns whether the frame is for the caller. */
static bool follow_ends(struct reader *reader, const struct frame_header *header)
{
	if (header->type == RECORD_END) {
		reader->awaits_end = false;
		return false;
	}
	if (header->type == RECORD_HEADER && (header->flags & RECORD_OPENS)) {
		if (reader->awaits_end)
			note_cut(reader, false);
		reader->awaits_end = true;
	}
	return true;
}

#define TOO_NEW "format version %u is newer than this segvmon reads (%u); upgrade segvmon"

/* Takes the frame at hand. Returns 1, 0 after skipping something, or -EAGAIN. */
static int take_frame(struct reader *reader, struct stored_record *frame)
{
	const u8 *start = reader->window.data + reader->at;
	struct frame_header *header = &frame->header;

	if (available(reader) < sizeof(*header)) {
		skip_damage(reader, is_recording(start, available(reader)));
		return 0;
	}
	memcpy(header, start, sizeof(*header));
	if (!frame_header__is_sound(header)) {
		/* A later format may have another kind of header. */
		if (!position(reader) && is_recording(start, sizeof(*header))) {
			reader->started = true;
			if (header->version > FORMAT_VERSION)
				say("warning: %s: unless it is damaged, " TOO_NEW, reader->name,
				    header->version, FORMAT_VERSION);
		}
		skip_damage(reader, false);
		return 0;
	}
	reader->started = true;
	if (header->size > MAX_RECORD_SIZE) {
		complain(reader, "a record of %s is over the limit of %s",
			 size_text(header->size).s, size_text(MAX_RECORD_SIZE).s);
		skip_damage(reader, false);
		return 0;
	}
	if (fill(reader, sizeof(*header) + header->size))
		return -EAGAIN;
	if (reader->failed)
		return 0;
	frame->payload = reader->window.data + reader->at + sizeof(*header);
	frame->offset = position(reader);
	/* Search inside it too: cat may have put another recording after a torn one. */
	if (available(reader) < sizeof(*header) + header->size ||
	    !frame_header__fits(header, frame->payload)) {
		skip_damage(reader, available(reader) < sizeof(*header) + header->size);
		return 0;
	}
	end_damage(reader, false);
	reader->at += sizeof(*header) + header->size;
	if (header->version <= FORMAT_VERSION)
		return follow_ends(reader, header);
	if (header->type == RECORD_HEADER || !reader->nr_damaged)
		complain(reader, TOO_NEW, header->version, FORMAT_VERSION);
	return 0;
}

int reader__next(struct reader *reader, struct stored_record *frame)
{
	const char *what;
	int found = 0;

	while (!found && !reader->failed) {
		if (fill(reader, sizeof(frame->header)))
			return -EAGAIN;
		if (reader->failed)
			break;
		what = position(reader) || reader->started ?
			       NULL :
			       describe_other_file(reader->window.data, available(reader));
		if (what) {
			say("%s %s", reader->name, what);
			return give_up(reader);
		}
		if (!available(reader) || (!reader->started && position(reader) > SEARCH_LIMIT)) {
			end_input(reader);
			break;
		}
		found = take_frame(reader, frame);
	}
	return found;
}
