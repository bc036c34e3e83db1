/* SPDX-License-Identifier: GPL-2.0-only */
/* The walk over a reading's events that `script` and `export` share. */
#ifndef SEGVMON_READ_EVENTS_H
#define SEGVMON_READ_EVENTS_H

#include "read/reading.h"

struct event_walk {
	/* @site names its ip, or is NULL. Appends to @out. */
	void (*visit)(void *arg, struct buffer *out, const struct event *event,
		      const struct frame *site);
	void *arg;
	bool with_names;
	bool with_context; /* also modules, forks and execs, whatever the filter */
	int fd; /* where out is written */
	struct buffer out;
	u64 written;
	int err;
};

/* Whether the filter asks about crashes, so that the input must be read twice. */
bool events__need_crashes(const struct reading *reading);
/* Visits the events that pass the filter, in order. Returns 0 or the write's negative errno. */
int events__walk(struct reading *reading, struct event_walk *walk);
/* Writes and empties walk->out. */
int event_walk__flush(struct event_walk *walk);

#endif
