/* SPDX-License-Identifier: GPL-2.0-only */
/* A hardware watchpoint on one word of a process and of its descendants. All zeros is none. */
#ifndef SEGVMON_CAPTURE_WATCH_H
#define SEGVMON_CAPTURE_WATCH_H

#include <pthread.h>
#include <stdatomic.h>

#include "model/snapshot.h"

struct watch {
	u64 address;
	struct watch_bpf *bpf;
	struct watch_ring *rings;
	VEC(int) events;

	/* For a running process, a thread switches it off while it costs too much. */
	pthread_t governor;
	atomic_bool is_governed;
	_Atomic u64 blind_until; /* TAI */
};

/*
 * Begins at a command's exec, or else at once. Returns 0, or logs the error and returns a negative
 * errno. Either way, call watch__close().
 */
int watch__open(struct watch *watch, u64 address, u32 pid, bool is_command);
void watch__close(struct watch *watch);
/* Adds the last write before the crash. Returns the bytes that it points into, to be freed. */
void *watch__add_to(const struct watch *watch, struct snapshot *snapshot);

#endif
