/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorder's picture of the targets. It takes samples as they leave the rings,
 * puts them in order, and hands records and events to a sink. It needs no BPF.
 */
#ifndef SEGVMON_RECORD_ASSEMBLY_SESSION_H
#define SEGVMON_RECORD_ASSEMBLY_SESSION_H

#include "model/clock-steps.h"
#include "model/record.h"
#include "record/assembly/containers.h"
#include "record/assembly/echoes.h"
#include "record/assembly/ordered-events.h"
#include "record/assembly/process.h"
#include "record/assembly/site-limit.h"
#include "record/assembly/thread.h"

struct session_sink {
	void (*record)(void *arg, const struct record *record);
	void (*event)(void *arg, const struct event *event);
	/* A crash needs this file. */
	void (*keep_binary)(void *arg, const struct module_info *info, struct held_file file,
			    bool publish);
	/* An unloaded library is about to be let go, though a crash may yet need it. */
	void (*keep_spare)(void *arg, const struct module_info *info, struct held_file file);
	void *arg;
};

/* What the session asks of whoever feeds it. None may call back into the session. */
struct session_source {
	/* BPF could not follow a fork or an exec into this process. */
	void (*watch_process)(void *arg, u32 local_pid);
	/* The next counts of handled signals must be complete. */
	void (*want_handled_counts)(void *arg);
	void *arg;
	/* Adds what a watchpoint has seen, and returns what to free afterwards. May be NULL. */
	void *(*add_watched)(void *arg, struct snapshot *snapshot);
};

struct session_options {
	size_t max_queued, max_open_files;
	u32 site_count;
	u64 site_period;
	u32 command_pid; /* or 0 */
};

struct session {
	struct host host;
	struct tracepoint_formats formats;
	struct session_source source;
	struct session_sink sink;
	struct ordered_events queue;
	size_t nr_urgent; /* of the samples in it */
	u64 epoch;
	u64 now, now_before_step; /* TAI in this round; the second is 0 if there was no step */
	VEC(struct clock_step) steps;
	struct errands errands;
	struct binaries binaries;
	struct containers containers;
	struct processes processes;
	struct threads threads;
	struct site_limit limit;
	struct deaths deaths;
	struct journal journal;
	u32 command_pid; /* until its first module has been delivered */
	u64 lost_crashes;
	u64 last_sweep; /* monotonic */
	VEC(struct watched_process *)
	waiting; /* those with captured threads, for the rest to come */
	VEC(struct assembly *) assemblies; /* that wait for their files */
	size_t assembled_bytes; /* of evidence, in those */
	struct buffer encoded;
};

void session__init(struct session *session, const struct host *host,
		   const struct session_options *options, const struct session_source *source,
		   const struct session_sink *sink);
void session__exit(struct session *session);

/* Starts a round at TAI @now. @step is the clock's step since the last, or NULL. */
void session__begin_round(struct session *session, u64 now, const struct clock_step *step);
/* @sample, with its payload after it, is aligned and is copied. */
void session__queue(struct session *session, const struct sample *sample);
/* Marks the place of new losses among the events, at the time of this round. */
void session__queue_losses(struct session *session, const struct counters *more);
/* Delivers what is old enough to have no stragglers, or with @all everything. */
void session__flush(struct session *session, bool all);
/* Nanoseconds until a flush would deliver something that is waited for; else ~0. */
u64 session__time_to_flush(const struct session *session);

void session__emit_header(struct session *session);
/* As a record of @type, dated now. */
void session__emit_metadata(struct session *session, enum record_type type,
			    const struct metadata *metadata);
/* Passes on every module again, so that a new file can name its faults. */
void session__replay_modules(struct session *session);
/* Forgets what has been unused for a while. Call it about twice a second. */
void session__sweep(struct session *session);

#endif
