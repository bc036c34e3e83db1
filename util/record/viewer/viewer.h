/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A child process that reads the records through a pipe and explains them. Reading DWARF
 * there never holds up the rings, and it keeps only the capabilities that serve its sandbox. If
 * it dies, another takes up the crashes where it left off. No call here waits for it.
 */
#ifndef SEGVMON_RECORD_VIEWER_VIEWER_H
#define SEGVMON_RECORD_VIEWER_VIEWER_H

#include <poll.h>
#include <sys/types.h>
#include "record/viewer/viewer-child.h"
#include "record/viewer/viewer-queue.h"

#define VIEWER_NR_POLLED 2

struct viewer {
	const struct viewer_options *options;
	pid_t pid; /* 0 while there is none */
	int frames, messages; /* our ends of its pipes */
	int output; /* its standard output, if that is neither ours nor its messages; or -1 */
	int tally_fd;
	struct viewer_tally *tally;
	struct viewer_progress seen;
	struct viewer_queue queue;
	struct buffer message; /* the start of a line */
	int niceness;
	u64 started; /* monotonic */
	u32 nr_deaths, deaths_in_a_row, deaths_on_first_crash;
	u64 nr_taken, nr_confirmed, nr_undecided;
	bool closing; /* no more frames will come */
	bool over; /* it has ended, and no other will follow */
	bool failed, was_killed; /* of the last one */
};

void viewer__init(struct viewer *viewer, const struct viewer_options *options);
void viewer__exit(struct viewer *viewer);
/* These two return 0, or log the error and return a negative errno. */
int viewer__share_tally(struct viewer *viewer);
int viewer__start(struct viewer *viewer);

/*
 * Passes on its messages, sends it what it will take, and restarts it when that is due.
 * Call it before each poll(), which is to wait for @fds too; keep them until the next call.
 */
void viewer__pump(struct viewer *viewer, u64 nr_files_done, struct pollfd fds[VIEWER_NR_POLLED]);
/* To be called when it has been reaped. */
void viewer__ended(struct viewer *viewer, int wait_status);
/* Kills it, and counts what it has not dealt with as dropped. */
void viewer__abandon(struct viewer *viewer);

/* Whether it shows every crash, and does not just announce a few. */
static inline bool viewer__is_live(const struct viewer *viewer)
{
	return viewer->options->kind != VIEWER_ANNOUNCE && viewer->options->kind != VIEWER_PUBLISH;
}

#endif
