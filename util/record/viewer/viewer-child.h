/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The viewer's own side. It is this program run afresh, as `segvmon record --viewer …`, so it
 * has none of the recorder's memory. Its standard error is a pipe to the recorder.
 */
#ifndef SEGVMON_RECORD_VIEWER_VIEWER_CHILD_H
#define SEGVMON_RECORD_VIEWER_VIEWER_CHILD_H

#include <stdatomic.h>
#include "record/viewer/metrics.h"

#define VIEWER_ARGUMENT	 "--viewer"
#define VIEWER_NR_ARGS	 9
#define VIEWER_FRAMES_FD 3 /* a pipe that brings the records */
#define VIEWER_TALLY_FD	 4 /* a struct viewer_tally, to be mapped */

enum viewer_kind {
	VIEWER_ANNOUNCE, /* a line for each crash, or for some */
	VIEWER_TEXT,
	VIEWER_JSON,
	VIEWER_SCREEN,
	VIEWER_PUBLISH, /* events and metrics, beside one of the others */
	NR_VIEWER_KINDS,
};

struct viewer_options {
	enum viewer_kind kind;
	const char *cache, *symfs; /* or NULL */
	const char *events, *metrics; /* likewise; only the publisher uses them */
};

/* `record` announces a burst of crashes, and then one now and again. */
struct announcements {
	u64 from; /* monotonic */
	bool said_quiet;
	bool muted; /* the events say it all */
};

/* These wrap. They change in one store, so that a viewer may die at any moment. */
struct viewer_progress {
	u32 taken; /* crash records that it has dealt with */
	u16 confirmed; /* those that the recorder was unsure of, and that are crashes */
	u16 undecided; /* and those of which it is no surer */
};

/* Shared with the recorder, and passed on from one viewer to the next. */
struct viewer_tally {
	_Atomic struct viewer_progress progress;
	u64 last_id; /* of the crashes shown */
	bool mid_line; /* standard output may have half a line */
	struct announcements announcements; /* a race costs a line too many */
	struct metrics metrics;
};

bool announcement__is_due(struct announcements *announcements);
/* To be called once for each crash record, when all about it has been printed. */
void viewer_tally__advance(struct viewer_tally *tally, bool was_certain, enum outcome outcome);

/* Fills in the command line that viewer_child__run() reads, and a NULL. */
void viewer_options__to_args(const struct viewer_options *options,
			     const char *argv[VIEWER_NR_ARGS + 1]);
/* These two take the arguments from `record` on. The second returns the exit status. */
bool viewer_child__is_meant(int argc, const char **argv);
int viewer_child__run(const char **argv);

#endif
