/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a recording from start to exit status. `record` and `top` are both this. */
#ifndef SEGVMON_RECORD_RECORDER_H
#define SEGVMON_RECORD_RECORDER_H

#include "capture/capture.h"
#include "capture/workload.h"
#include "record/viewer/viewer-child.h"
#include "store/rotation.h"

#define EXIT_RECORDER_FAILED 125

struct recorder_options {
	struct capture_options capture;
	const char **command; /* or NULL */
	bool follow; /* go on until its last descendant has ended */
	bool heap; /* preload the library that logs frees */
	bool is_quiet; /* no line at the start, and no totals */
	const char *output; /* or NULL */
	struct rotation_rule rotation;
	const char *cache_dir;
	u64 cache_size;
	u32 site_count;
	u64 site_period;
	struct viewer_options viewer;
};

int recorder__run(struct recorder_options *options);

#endif
