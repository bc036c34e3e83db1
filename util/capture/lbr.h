/* SPDX-License-Identifier: GPL-2.0-only */
/* The last branch record: switched on with a cycles event that never samples. */
#ifndef SEGVMON_CAPTURE_LBR_H
#define SEGVMON_CAPTURE_LBR_H

#include "capture/ring.h"

enum lbr_mode {
	LBR_USER,
	LBR_ALL,
	LBR_OFF,
};

/* Returns 0 or a negative errno. */
int lbr__open(struct ring **event, enum lbr_mode mode, int cpu);
/* NULL if the LBR can be used on @cpu; else why not, in a few words. */
const char *lbr__probe(enum lbr_mode mode, int cpu);
/* False once another user of the PMU has pushed the event out: its branches are stale then. */
bool lbr__is_active(const struct ring *event);

#endif
