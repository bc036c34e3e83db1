/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices steps of TAI: the time being set, the offset being set, or a suspend. */
#ifndef SEGVMON_CAPTURE_CLOCK_WATCH_H
#define SEGVMON_CAPTURE_CLOCK_WATCH_H

#include "model/host.h"

struct clock_watch {
	int timer; /* readable after a step */
	u64 offset; /* TAI less the monotonic clock, which slewing leaves alone */
};

void clock_watch__init(struct clock_watch *watch);
void clock_watch__exit(struct clock_watch *watch);
/* Reads TAI into @now. Returns true, and fills in @step, if it has jumped since the last call. */
bool clock_watch__read(struct clock_watch *watch, u64 *now, struct clock_step *step);
/* Call it when the timer is readable. */
void clock_watch__rearm(struct clock_watch *watch);

#endif
