/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One perf event on one CPU, through libperf. Its internal headers define the
 * kernel's integer types differently, so this header keeps to the standard ones.
 */
#ifndef SEGVMON_CAPTURE_RING_H
#define SEGVMON_CAPTURE_RING_H

#include <stdbool.h>
#include <stddef.h>

struct perf_event_attr;
struct ring;

/* @size is a power of two, or 0 for an event with no ring. Returns 0 or a negative errno. */
int ring__open(struct ring **ring, struct perf_event_attr *attr, int cpu, size_t size);
/* Takes NULL. */
void ring__close(struct ring *ring);
int ring__fd(const struct ring *ring);

/* Passes each raw sample that is there now to @take, copied to @aligned, which holds 64 KiB. */
void ring__drain(struct ring *ring, void *aligned, void (*take)(void *arg, size_t size), void *arg);

#endif
