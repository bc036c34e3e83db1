/* SPDX-License-Identifier: GPL-2.0-only */
/* `segvmon snapshot`: takes one, prints its report, and perhaps stores it. */
#ifndef SEGVMON_READ_SNAPSHOT_RUN_H
#define SEGVMON_READ_SNAPSHOT_RUN_H

#include "code/finder.h"

struct snapshot_options {
	u32 pid;
	const char *output; /* or NULL */
	struct search_paths paths;
	bool json, verbose, scrub;
};

/* Returns the exit status. */
int snapshot__run(const struct snapshot_options *options);

#endif
