/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A child process that reads the records through a pipe and explains them. Reading
 * DWARF there never holds up the rings, and it has none of our capabilities.
 */
#ifndef SEGVMON_RECORD_VIEWER_H
#define SEGVMON_RECORD_VIEWER_H

#include <sys/types.h>
#include "base/buffer.h"

/* `record` announces a burst of crashes, and then one now and again. */
struct announcements {
	u64 from; /* monotonic */
	bool said_quiet;
};

bool announcement__is_due(struct announcements *announcements);

/* In memory that both processes share. */
struct viewer_tally {
	u64 confirmed; /* bundles that the recorder was unsure of, and that are crashes */
	struct announcements announcements; /* a race costs a line too many */
};

/* Runs in the child, and returns its exit status. */
typedef int viewer_fn(int pipe, struct viewer_tally *tally, const void *arg);

struct viewer {
	pid_t pid; /* 0 once it has been reaped */
	int pipe; /* -1 once closed */
	struct buffer backlog;
	size_t sent; /* of the backlog */
	struct viewer_tally *tally;
};

/* Returns 0 or, said, a negative errno. */
int viewer__spawn(struct viewer *viewer, viewer_fn *run, const void *arg);
void viewer__exit(struct viewer *viewer);
/* Never blocks. Returns false if the frame was dropped, which an @essential one is not. */
bool viewer__send(struct viewer *viewer, const struct buffer *frame, bool essential);
/* Writes what the pipe will take. Returns whether some backlog remains. */
bool viewer__pump(struct viewer *viewer);

#endif
