/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the intact records in a file or pipe, in the order written. It steps over
 * damage by looking for the next frame, and tells the user what it left out.
 */
#ifndef SEGVMON_STORE_READER_H
#define SEGVMON_STORE_READER_H

#include "format/format.h"

struct reader {
	int fd; /* not owned */
	const char *name;
	struct buffer window;
	size_t at; /* in the window */
	u64 window_offset; /* in the file */
	u64 damage_start;
	bool in_damage, maybe_torn, ended, started;
	u64 nr_damaged; /* stretches and records left out, a torn end aside */
	bool awaits_end; /* see RECORD_OPENS */
	bool is_live; /* a recorder still has the file */
	u64 nr_cut_short; /* more than one only if files were joined */
	bool failed; /* unreadable, or no recording at all */
};

struct stored_record {
	struct frame_header header;
	const void *payload; /* valid until the next call */
	u64 offset;
};

/* A recorder holds a lock on its file, which the kernel drops if it dies. */
bool is_being_written(int fd);

void reader__init(struct reader *reader, int fd, const char *name);
void reader__exit(struct reader *reader);
/* Returns 1 with a frame, 0 at the end, or -EAGAIN if the descriptor does not block. */
int reader__next(struct reader *reader, struct stored_record *frame);

#endif
