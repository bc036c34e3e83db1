/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Appends frames to a recording. A new file has a temporary name until the
 * recording has really started, so that a failure displaces nothing. Only a file
 * that has everything gets a RECORD_END. No call waits for the reader of a pipe.
 * The functions that return an int return 0, or log the error and return a negative errno.
 */
#ifndef SEGVMON_STORE_WRITER_H
#define SEGVMON_STORE_WRITER_H

#include <aio.h>
#include "format/format.h"
#include "store/backlog.h"
#include "store/placement.h"

/* Asked when the disk is full. Returns whether it has freed some of it. */
struct room_maker {
	bool (*make_room)(void *arg);
	void *arg;
};

struct writer {
	char *path;
	char *temporary; /* the file's name until writer__commit() */
	int fd;
	bool is_file; /* that we have named */
	bool is_stream; /* a pipe, a socket or a device */
	bool may_be_deleted; /* as a service's files are by housekeeping; else it is put back */
	bool finished;
	bool is_rescued; /* it could not be put back, and is in $TMPDIR */
	bool dirty, syncing;
	bool has_news;
	enum file_worth worth, previous_worth; /* of this file, and of the one that it displaces */
	u64 nr_files; /* started, or started over */
	u64 size, total_size;
	u64 nr_crashes; /* in this file */
	u64 nr_wiped, nr_last_wiped; /* crashes that others have emptied out of it or overwritten */
	u64 opened, last_sync, disturbed; /* monotonic */
	struct buffer header; /* the frame that starts each file */
	struct codec codec;
	struct backlog backlog;
	struct placement placement;
	struct room_maker room_maker;
	struct aiocb sync;
};

/* @path may be "-". Whatever it returns, call writer__close(). */
int writer__open(struct writer *writer, const char *path, const struct rotation_rule *rule,
		 struct room_maker room_maker);
/* Puts the file in its place, and the previous one beside it. */
int writer__commit(struct writer *writer);
/* Puts a deleted file back, marks the end and waits for the disk. The path is then true. */
int writer__finish(struct writer *writer);
void writer__close(struct writer *writer);

/* Writes a header, and keeps it for the files to come. */
int writer__set_header(struct writer *writer, const struct record *header);
/* Writes the @frame of @record whole or, in a file, not at all. */
int writer__add(struct writer *writer, const struct buffer *frame, const struct record *record);

/* Whether the rule asks for a new file. One with nothing in it is never due. */
bool writer__is_due(const struct writer *writer);
/* Moves the file aside under the time, and starts another. */
int writer__rotate(struct writer *writer);
/* Whether others have moved the file or just emptied it, as logrotate does. */
bool writer__is_disturbed(const struct writer *writer);
/* Takes that as meant, and starts a new file if need be. */
int writer__reopen(struct writer *writer);
/* Makes good what others have done to the file, as far as can be. Call it often. */
int writer__watch(struct writer *writer);
/* Passes on as much of the backlog as the reader takes. */
int writer__flush(struct writer *writer);
/* Has what was written put on disk, without waiting for it. Call it often. */
int writer__sync(struct writer *writer);

#endif
