/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes from a JIT's /tmp/perf-PID.map the few names that a crash needs. */
#ifndef SEGVMON_SESSION_PERF_MAP_H
#define SEGVMON_SESSION_PERF_MAP_H

#include "base/strings.h"
#include "model/crash.h"

/* Adds the symbols in @text that cover an address in @crash. @names keeps their names. */
void perf_map__select(struct cursor text, struct crash *crash, struct strings *names);
/* The same from the victim's own file under @root, if it has one. */
void perf_map__add(int root, struct crash *crash, struct strings *names);

#endif
