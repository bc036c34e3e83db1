/* SPDX-License-Identifier: GPL-2.0-only */
/* The command. It is forked before we open or change anything, and waits to be let go. */
#ifndef SEGVMON_CAPTURE_WORKLOAD_H
#define SEGVMON_CAPTURE_WORKLOAD_H

#include <stdbool.h>
#include <sys/types.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127

enum workload_io {
	WORKLOAD_KEEP_IO,
	WORKLOAD_STDOUT_TO_STDERR, /* we stream to stdout */
	WORKLOAD_OFF_TERMINAL, /* likewise, and the terminal is ours */
};

struct workload {
	pid_t pid; /* 0 if there is none, or it has been reaped */
	pid_t first_pid; /* the same, but it stays */
	const char *name;
	int channel;
	int spool; /* what it would have written to a terminal that is ours; or -1 */
	int stopped_by, killed_by; /* signals, or 0 */
	int status; /* as a shell would give it, once it has ended */
};

/* @preload may be NULL. Returns 0, or logs the error and returns a negative errno. */
int workload__prepare(struct workload *workload, const char **argv, enum workload_io io,
		      const char *preload);
void workload__release(struct workload *workload);
/* Readable once the exec has succeeded or failed. */
int workload__outcome_fd(const struct workload *workload);
/* Returns 0, or after saying why it could not be run, the exit status for that. */
int workload__read_outcome(struct workload *workload);
/* Ends a command that was never let go. */
void workload__cancel(struct workload *workload);
/* It has ended, stopped or been continued. */
void workload__changed(struct workload *workload, int wait_status, bool is_traced);

/* Frees all but the end of the spool. Call it often. */
void workload__trim_spool(const struct workload *workload);
/* Copies that end to the terminal, and closes the spool. */
void workload__show_spool(struct workload *workload);

#endif
