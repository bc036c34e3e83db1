/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes from a JIT's /tmp/perf-PID.map the few names that a crash needs. */
#ifndef SEGVMON_SESSION_PERF_MAP_H
#define SEGVMON_SESSION_PERF_MAP_H

#include "model/crash.h"

/* Appends a section for the symbols in @text that cover an address that @crash mentions. */
void perf_map__select(struct cursor text, const struct crash *crash, struct buffer *to);
/* The same from the victim's own file under @root, if it has one. */
void perf_map__add(int root, const struct crash *crash, struct buffer *to);

#endif
