/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a report that names the guilty line, or else says what to try next. */
#ifndef SEGVMON_ANALYSIS_CHASE_CHASE_H
#define SEGVMON_ANALYSIS_CHASE_CHASE_H

#include "analysis/report/build.h"

/* After the verdict, which a watchpoint may add to. */
void report__add_chase(struct report *report, const struct analysis *analysis);

#endif
