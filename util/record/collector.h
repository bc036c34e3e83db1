/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves what the kernel has gathered into the session: samples, counts and losses. */
#ifndef SEGVMON_RECORD_COLLECTOR_H
#define SEGVMON_RECORD_COLLECTOR_H

#include "capture/capture.h"
#include "capture/clock-watch.h"
#include "record/assembly/handled-counts.h"
#include "record/output.h"

struct collector {
	struct capture *capture;
	struct output *output;
	struct session session;
	struct handled_counts handled;
	struct clock_watch clock;
	struct counters losses, written; /* totals: known, and in the recording */
	bool may_have_leaks, wants_handled_counts;
	u64 nr_files; /* that have been told of the modules */
	u64 last_rates, nr_ticks;
};

void collector__init(struct collector *collector, struct capture *capture, struct output *output,
		     const struct session_options *options);
void collector__exit(struct collector *collector);

/* Writes the header and enables the capture. Returns 0, or logs the error and returns -errno. */
int collector__start(struct collector *collector);
/* Sends the viewer the processes' rates, now and from now on. */
void collector__show_rates(struct collector *collector);
/* Drains the rings, and delivers what is due. */
void collector__round(struct collector *collector);
/* The slow work. Call it twice a second. */
void collector__tick(struct collector *collector);
/* Disables the capture and delivers all that is left. */
void collector__finish(struct collector *collector);

#endif
