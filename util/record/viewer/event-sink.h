/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where --events go: a file, standard output or the journal. What it will not take at once
 * waits here, up to a bound, and is counted if it is dropped.
 */
#ifndef SEGVMON_RECORD_VIEWER_EVENT_SINK_H
#define SEGVMON_RECORD_VIEWER_EVENT_SINK_H

#include "base/buffer.h"
#include "record/viewer/metrics.h"

#define EVENTS_TO_STDOUT  "-"
#define EVENTS_TO_JOURNAL "journal"

struct event_sink {
	const char *name; /* one of those two, or the path of a regular file */
	struct metrics *counts;
	struct buffer waiting; /* events, each ending in a NUL */
	size_t nr_sent; /* bytes of the first */
	bool is_slow, is_failing; /* and this has been logged */
};

/*
 * For the recorder, so that a sink of no use stops it from starting. If @name is a pipe or a
 * device, *@stream is a descriptor for it; else -1. Logs the error, and returns 0 or -errno.
 */
int event_sink__prepare(const char *name, int *stream);

void event_sink__init(struct event_sink *sink, const char *name, struct metrics *counts);
/* Drops what is still waiting. */
void event_sink__exit(struct event_sink *sink);
void event_sink__add(struct event_sink *sink, const struct buffer *event);
/* Writes all that can be written without waiting for a reader. Returns whether any is left. */
bool event_sink__flush(struct event_sink *sink);

#endif
