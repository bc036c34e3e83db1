/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a command again and again, each run aimed by those before, until a line is guilty. */
#ifndef SEGVMON_CHASE_CHASE_H
#define SEGVMON_CHASE_CHASE_H

#include "record/recorder.h"

#define DEFAULT_RUNS 4

struct chase_options {
	struct recorder_options recorder;
	u64 max_runs;
	bool json;
};

/* Returns the exit status. */
int chase__run(struct chase_options *options);

#endif
