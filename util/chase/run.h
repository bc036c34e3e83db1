/* SPDX-License-Identifier: GPL-2.0-only */
/* One run of a chase: a recorder in a child, with the same input as the runs before. */
#ifndef SEGVMON_CHASE_RUN_H
#define SEGVMON_CHASE_RUN_H

#include <signal.h>

#include "chase/replay.h"
#include "record/recorder.h"

struct runner {
	struct replay input;
	int signals;
	sigset_t mask; /* as it was, and as the command is to have it */
	int stop_signal; /* that has ended the chase; or 0 */
};

struct run {
	int status; /* as that of `record` */
	bool is_recorded;
	u64 nr_guarded, nr_unguarded;
};

/* These two return 0, or log the error and return a negative errno. */
int runner__init(struct runner *runner);
int runner__run(struct runner *runner, struct recorder_options *options, struct run *run);
/* Takes any signal that has come between the runs, and returns whether to stop. */
bool runner__is_stopped(struct runner *runner);
/* If a signal has ended the chase, dies of it: a shell leaves its loop only for such a death. */
void runner__exit(struct runner *runner);

#endif
