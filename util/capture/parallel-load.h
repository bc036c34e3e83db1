/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Verifying the programs is most of the start, and libbpf loads one after another. So each
 * hook and stage is loaded by a thread, while libbpf loads an empty one in its place and goes on.
 */
#ifndef SEGVMON_CAPTURE_PARALLEL_LOAD_H
#define SEGVMON_CAPTURE_PARALLEL_LOAD_H

/* Call it before the object is opened. Returns 0 or a negative errno. */
int parallel_load__prepare(void);
/*
 * Call it after libbpf's load, with the result of that, and before the object is closed. It puts
 * the real programs in the places of the empty ones. Returns @err, or else the first of its own.
 */
int parallel_load__finish(int err);

#endif
