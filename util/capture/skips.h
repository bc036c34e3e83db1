/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel skips a program's run while another is unfinished on that CPU, and only
 * counts it. So any crash whose history spans the count's rise may lack something.
 */
#ifndef SEGVMON_CAPTURE_SKIPS_H
#define SEGVMON_CAPTURE_SKIPS_H

#include "capture/skeleton.h"

struct skips {
	struct skipped_runs runs;
	u64 noticed; /* when runs.of_hooks was last seen to have risen; monotonic */
};

/* Costs a system call for each program. Warns of the first skip that could cost a crash. */
void skips__update(struct skips *skips, const struct skeleton *skeleton);
/* Sets VICTIM_RUNS_SKIPPED if need be. @crash was pushed before the last update. */
void skips__mark_crash(const struct skips *skips, struct sample *crash);

#endif
