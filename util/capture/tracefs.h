/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaches the kernel's tracepoints by name. These return a negative errno, and say nothing. */
#ifndef SEGVMON_CAPTURE_TRACEFS_H
#define SEGVMON_CAPTURE_TRACEFS_H

#include "base/types.h"

/* The root of tracefs: the machine's, or else a mount that only we can see. */
int tracefs__open(void);
/* The id of the tracepoint @name, as in "sched/sched_switch". */
int tracefs__find_id(int tracefs, const char *name);
/* Opens a perf event that only anchors a BPF program, which then runs on every CPU. */
int tracefs__open_anchor(u64 id);

#endif
