/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a recording from start to exit status. `record` and `top` are both this. */
#ifndef SEGVMON_RECORD_RECORDER_H
#define SEGVMON_RECORD_RECORDER_H

#include "capture/capture.h"
#include "capture/workload.h"
#include "record/viewer.h"
#include "store/rotation.h"

#define EXIT_RECORDER_FAILED 125

struct recorder_options {
	struct capture_options capture;
	const char **command; /* or NULL */
	const char *output; /* or NULL */
	struct rotation_rule rotation;
	const char *cache_dir;
	u64 cache_size;
	u32 site_count;
	u64 site_period;

	viewer_fn *viewer;
	const void *viewer_arg;
	bool live; /* the viewer is the point: when it ends, so do we */
	bool full_screen; /* it has the terminal, and stays until the user leaves it */
};

int recorder__run(struct recorder_options *options);

#endif
