/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Appends frames to a recording. A new file has a temporary name until the
 * recording has really started, so that a failure displaces nothing.
 * The functions that return an int return 0, or log the error and return a negative errno.
 */
#ifndef SEGVMON_STORE_WRITER_H
#define SEGVMON_STORE_WRITER_H

#include <aio.h>
#include "base/buffer.h"
#include "store/rotation.h"

/* Asked when the disk is full. Returns whether it has freed some of it. */
struct room_maker {
	bool (*make_room)(void *arg);
	void *arg;
};

struct writer {
	char *path;
	char *temporary; /* the file's name until writer__commit() */
	int fd;
	bool is_file; /* and not a pipe or a device */
	bool dirty, syncing;
	bool has_news;
	enum file_worth worth, previous_worth; /* of this file, and of the one that it displaces */
	u64 nr_files; /* started, or started over */
	u64 size, total_size;
	u64 opened, last_sync; /* monotonic */
	struct buffer header; /* the frame that starts each file */
	struct rotation rotation;
	struct room_maker room_maker;
	struct aiocb sync;
};

/* @path may be "-". Whatever it returns, call writer__close(). */
int writer__open(struct writer *writer, const char *path, const struct rotation_rule *rule,
		 struct room_maker room_maker);
/* Puts the file in its place, and the previous one beside it. */
int writer__commit(struct writer *writer);
int writer__close(struct writer *writer);

/* Writes a header frame, and keeps it for the files to come. */
int writer__set_header(struct writer *writer, const struct buffer *frame);
/* Writes the @frame of @record whole or, in a file, not at all. */
int writer__add(struct writer *writer, const struct buffer *frame, const struct record *record);

/* Whether the rule asks for a new file. One with nothing in it is never due. */
bool writer__is_due(const struct writer *writer);
/* Moves the file aside under the time, and starts another. */
int writer__rotate(struct writer *writer);
/* Starts a new file if the old one has been moved or deleted. */
int writer__reopen(struct writer *writer);
/* Has what was written put on disk, without waiting for it. Call it often. */
int writer__sync(struct writer *writer);

#endif
