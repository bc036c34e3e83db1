/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines that a recording begins and ends with. */
#ifndef SEGVMON_RECORD_STATUS_H
#define SEGVMON_RECORD_STATUS_H

#include "capture/workload.h"
#include "record/collector.h"

/* @command is NULL if the target is something else. */
void say_watching(const struct capture *capture, const struct workload *command);
/* Warns if any of @descendants of a command that has ended is still running. */
void warn_of_descendants(const struct workload *command, const struct pids *descendants,
			 bool followed);
void say_totals(const struct output *output, struct counters losses);

#endif
