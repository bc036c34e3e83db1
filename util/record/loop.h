/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorder's state, and the loop that drains the rings and answers signals. */
#ifndef SEGVMON_RECORD_LOOP_H
#define SEGVMON_RECORD_LOOP_H

#include <termios.h>
#include "record/collector.h"
#include "record/notify.h"
#include "record/viewer/publisher.h"
#include "record/recorder.h"
#include "record/relay.h"

enum {
	POLL_SIGNALS,
	POLL_CACHE,
	POLL_RINGS,
	POLL_CLOCK,
	POLL_EXEC,
	POLL_OUTPUT,
	POLL_HELPERS,
	POLL_VIEWER = POLL_HELPERS + MAX_FILE_HELPERS,
	POLL_PUBLISHER = POLL_VIEWER + VIEWER_NR_POLLED,
	NR_POLLED = POLL_PUBLISHER + VIEWER_NR_POLLED,
};

struct recorder {
	struct recorder_options *options;
	struct workload workload;
	struct relay relay;
	struct viewer viewer;
	struct publisher publisher;
	struct capture capture;
	struct writer writer;
	struct output output;
	struct collector collector;
	struct notifier notifier;
	struct pids descendants; /* that were alive when recording ended */
	struct termios terminal;
	struct pollfd polled[NR_POLLED];
	int signals;
	bool collecting;
	int stop_signal;
	u64 stop_time; /* monotonic; 0 until we are asked to stop */
	u64 last_stop_time; /* of the latest signal that ends a program */
	u64 command_end_time;
	bool viewer_quit, has_left_screen, said_waiting;
	int exec_status;
};

static inline bool recorder__is_full_screen(const struct recorder *rec)
{
	return rec->options->viewer.kind == VIEWER_SCREEN;
}

/* Returns 0, or logs the error and returns a negative errno. */
int recorder__catch_signals(struct recorder *rec);
/* Puts the file in its place and tells the service manager, unless the command could not be run. */
void recorder__commit(struct recorder *rec);
/* Records until the command ends. With none, until the targets end, a signal or a failed write. */
void recorder__collect(struct recorder *rec);

/* Serves the viewers, and sleeps until there is work or @timeout nanoseconds have passed. */
void recorder__poll(struct recorder *rec, u64 timeout);
/* Reaps children too. */
void recorder__handle_signals(struct recorder *rec);
/* Takes the terminal back from a viewer that is over. */
void recorder__leave_screen(struct recorder *rec);

#endif
