/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes from a JIT's /tmp/perf-PID.map the few names that a crash needs. */
#ifndef SEGVMON_RECORD_HELPER_PERF_MAP_H
#define SEGVMON_RECORD_HELPER_PERF_MAP_H

#include <sys/stat.h>

#include "base/strings.h"
#include "model/snapshot.h"

#define MAX_JIT_NAMES 4096

/* Adds the symbols in @text that cover an address in @snapshot. @names keeps their names. */
void perf_map__select(struct cursor text, struct snapshot *snapshot, struct strings *names);
/* The same from the open file @fd, unless that is -1. */
void perf_map__add(int fd, struct snapshot *snapshot, struct strings *names);
bool snapshot__has_jit_code(const struct snapshot *snapshot);
/* Not a file left by an earlier process with this pid, nor one planted by another user. */
bool process__may_have_written(const struct process *victim, const struct stat *st);
/* The victim's own file under @root, or -1. */
int perf_map__open(int root, const struct process *victim);

#endif
