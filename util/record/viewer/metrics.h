/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts behind --metrics, and the Prometheus textfile that they are written to. */
#ifndef SEGVMON_RECORD_VIEWER_METRICS_H
#define SEGVMON_RECORD_VIEWER_METRICS_H

#include "analysis/report/head.h"

/* Each is a series of its own, so there is a bound. The one seen longest ago gives way. */
#define MAX_METRIC_SIGNATURES 100

struct signature_metric {
	u64 signature;
	u64 last_utc; /* 0 for a free slot */
	enum cause_id cause;
	char comm[COMM_LEN];
};

/* It is in shared memory, so that the counts outlive a publisher. */
struct metrics {
	/* The recorder's. */
	u64 start_utc, heartbeat_utc;
	u64 is_recording;
	struct counters losses;
	u64 nr_skipped; /* records that the publisher never got */

	/* The publisher's. */
	u64 crashes[NR_CAUSES];
	u64 undecided;
	u64 events_made, events_written, events_dropped;
	struct signature_metric signatures[MAX_METRIC_SIGNATURES];
};

/* @head has its explanation. */
void metrics__add_crash(struct metrics *metrics, const struct report_head *head);
/* Replaces the regular file at @path in one step. Returns 0 or a negative errno. */
int metrics__write(const struct metrics *metrics, const char *path);
/* Returns 0 if the file is of a recorder that is at work. Else it logs why not, and fails. */
int metrics__check(const char *path);

#endif
