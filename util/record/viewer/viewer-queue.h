/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frames on their way to the viewer. A crash stays here until the viewer has dealt
 * with it, so that another can take over if that one dies.
 */
#ifndef SEGVMON_RECORD_VIEWER_VIEWER_QUEUE_H
#define SEGVMON_RECORD_VIEWER_VIEWER_QUEUE_H

#include "base/buffer.h"

enum frame_kind {
	FRAME_RATES, /* the next will do as well */
	FRAME_TOTALS,
	FRAME_CRASH,
	FRAME_MAYBE_CRASH, /* only the viewer can tell */
};

struct queued_frame;

/* All zeros is empty. */
struct viewer_queue {
	struct queued_frame *first, *last;
	struct queued_frame *unsent; /* the first that is not wholly written */
	size_t offset; /* in that one */
	size_t size;
	u64 dropped_crashes, dropped_maybe_crashes;
};

/*
 * Copies @frame, or returns false if the queue is too long. It is held back, for a few
 * seconds at most, until the cache is done with @nr_files files.
 */
bool viewer_queue__add(struct viewer_queue *queue, const struct buffer *frame, enum frame_kind kind,
		       u64 nr_files);
/* Writes what @pipe will take. Returns 0, or a negative errno: -EAGAIN if the pipe is full. */
int viewer_queue__write(struct viewer_queue *queue, int pipe, u64 nr_files_done);
/* Frees what has been written, up to and with @nr_crashes more crashes. */
void viewer_queue__release(struct viewer_queue *queue, u32 nr_crashes);
/* Whether the viewer has been sent a crash, or part of one, that it has not dealt with. */
bool viewer_queue__has_crash_out(const struct viewer_queue *queue);

/* These drop frames and count the crashes. They are for when there is no viewer. */
void viewer_queue__drop_first(struct viewer_queue *queue);
void viewer_queue__drop_all(struct viewer_queue *queue);
/* Starts again with the first frame, for a new viewer. */
void viewer_queue__rewind(struct viewer_queue *queue);

#endif
