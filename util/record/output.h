/* SPDX-License-Identifier: GPL-2.0-only */
/* The session's sink: passes its records to the file, the viewers and the build-id cache. */
#ifndef SEGVMON_RECORD_OUTPUT_H
#define SEGVMON_RECORD_OUTPUT_H

#include "format/event-block.h"
#include "format/format.h"
#include "record/assembly/session.h"
#include "record/viewer/viewer.h"
#include "store/buildid-cache.h"
#include "store/writer.h"

struct output {
	const struct host *host;
	struct writer *writer; /* NULL if there is no file */
	struct viewer *viewer, *publisher;
	struct buildid_cache *cache;
	struct codec codec;
	struct block_writer events;
	struct buffer frame;
	int err; /* of the first write that failed; nothing is written after it */
	u64 nr_certain;
	u64 nr_unshown_told; /* crashes that a slow viewer knows it has missed */
	u64 size_at_tick;
};

struct session_sink output__sink(struct output *output);
void output__exit(struct output *output);

void output__add_counters(struct output *output, const struct counters *counters, u64 tai);
/* Writes the events that have collected, and sees to syncing and to rotation by time. */
void output__tick(struct output *output);
void output__rotate(struct output *output);
void output__reopen(struct output *output);
/* Counts as lost the crashes that others have wiped out of the file. */
void output__count_wiped(struct output *output, struct counters *losses);

/* A descriptor to poll for POLLOUT while a reader is behind, or -1. */
int output__backlog_fd(const struct output *output);
/* Whether the reader is so far behind that no more should be taken from the rings. */
bool output__is_jammed(const struct output *output);
/* Gives the reader what it will take. After @stop_time, unless 0, it may be given up on. */
void output__flush(struct output *output, u64 stop_time);

/* Goes up whenever a file is begun. */
u64 output__nr_files(const struct output *output);

#endif
