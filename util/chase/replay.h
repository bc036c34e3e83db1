/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives each run the same standard input. A file is rewound, and a terminal is left alone. A pipe
 * or a socket is passed on as it comes, and kept for the next run.
 */
#ifndef SEGVMON_CHASE_REPLAY_H
#define SEGVMON_CHASE_REPLAY_H

#include <poll.h>
#include <sys/types.h>

#include "base/types.h"

struct replay {
	off_t start; /* in a file; else -1 */
	int spool; /* -1 unless it is a pipe or a socket */
	u64 kept, sent;
	bool has_ended;
	bool is_spoilt; /* it could not all be kept, so no further run can have it */
	int to, from; /* the ends of this run's pipe, or -1 */
	u8 piece[16 * KiB]; /* that is on its way */
	size_t piece_start, piece_end;
};

/* These two return 0, or log the error and return a negative errno. */
int replay__init(struct replay *replay);
int replay__begin(struct replay *replay);
/* After the fork: the child's standard input becomes the pipe, and the parent lets go of that. */
void replay__connect(struct replay *replay, bool is_child);
/* Passes on what it can, and returns what to wait for. */
struct pollfd replay__pump(struct replay *replay);
void replay__end(struct replay *replay);
void replay__exit(struct replay *replay);

#endif
