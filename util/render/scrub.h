/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a report fit to be shown to other people. */
#ifndef SEGVMON_RENDER_SCRUB_H
#define SEGVMON_RENDER_SCRUB_H

#include "model/report.h"

/* Keeps only the public fields, and words a summary from those. */
void report__scrub(struct report *report);

#endif
