/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the modules of every process along a stream of events, to name its faults. */
#ifndef SEGVMON_ANALYSIS_TRACKER_H
#define SEGVMON_ANALYSIS_TRACKER_H

#include "base/hashmap.h"
#include "model/event.h"
#include "model/frame.h"

#define TRACKER_CACHE 1024

struct tracked_name {
	u64 process, ip, generation;
	struct frame frame;
};

struct tracker {
	struct namer namer;
	struct hashmap processes;
	u64 generation; /* moves on with each change, which outdates the cache */
	struct tracked_name cache[TRACKER_CACHE];
};

struct tracker *tracker__new(struct namer namer);
void tracker__delete(struct tracker *tracker);
/* @run tells apart the pids of different recordings. */
void tracker__follow(struct tracker *tracker, u32 run, const struct event *event);
/* Valid until the tracker's next call. */
const struct frame *tracker__name(struct tracker *tracker, u32 run, u32 pid, u64 ip);

#endif
