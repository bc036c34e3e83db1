/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the thread that a report leads with, where no thread has crashed. */
#ifndef SEGVMON_ANALYSIS_PROCESS_LEAD_H
#define SEGVMON_ANALYSIS_PROCESS_LEAD_H

#include "analysis/process/waits.h"

/* One in a deadlock; else, if the process @hangs, the likeliest to hold it up; else the first. */
const struct thread *threads__choose_lead(const struct view *view, bool hangs, bool *is_deadlocked);

#endif
