/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in for the command: a signal that is sent to the recorder reaches the command once,
 * whether or not its sender sent it there too, and job control stops the two together.
 */
#ifndef SEGVMON_RECORD_RELAY_H
#define SEGVMON_RECORD_RELAY_H

#include <signal.h>
#include <sys/signalfd.h>
#include "base/vec.h"
#include "capture/skeleton.h"
#include "capture/workload.h"

struct pending_signal {
	struct signalfd_siginfo info;
	u64 due; /* monotonic */
};

struct relay {
	struct workload *command;
	struct skeleton *skeleton; /* NULL unless the probes are live */
	VEC(struct pending_signal) pending;
	struct signal_times matched[NSIG]; /* the last sending that reached both */
	/* Masks of the signals that we were sent, that the command was too, and that were typed. */
	u64 received, shared, typed;
};

/* The mask of the signals that can be passed on. */
u64 relay__signals(void);
void relay__start(struct relay *relay, struct skeleton *skeleton);
void relay__exit(struct relay *relay);

void relay__take(struct relay *relay, const struct signalfd_siginfo *info);
/* Passes on what is due. Returns the nanoseconds until more is, or ~0. */
u64 relay__run(struct relay *relay);
/* If job control has stopped the command, stops this process until it is continued. */
void relay__follow_stop(struct relay *relay);
/* Whether the descendant @pid was sent @signo along with the command, and heeds it. */
bool relay__has_reached(const struct relay *relay, u32 pid, int signo);
/* Does not return if Ctrl-C killed the command: a shell leaves its loop only for such a death. */
void relay__follow_interrupt(const struct relay *relay);

#endif
