/* SPDX-License-Identifier: GPL-2.0-only */
/* A record's history as events, for a recording that has no stream of its own. */
#ifndef SEGVMON_READ_CRASH_EVENTS_H
#define SEGVMON_READ_CRASH_EVENTS_H

#include "model/record.h"
#include "model/snapshot.h"

struct crash_events {
	VEC(struct event) list; /* by time */
	VEC(struct module *) modules; /* of the events; each has its path after it */
};

/* Whether or not it fails, call crash_events__exit(). */
int crash_events__list(struct crash_events *events, const struct record *record, const char **why);
void crash_events__exit(struct crash_events *events);

#endif
