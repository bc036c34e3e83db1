/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a crash's history in order, and its intervals true, across steps of the clock. */
#ifndef SEGVMON_MODEL_CLOCK_STEPS_H
#define SEGVMON_MODEL_CLOCK_STEPS_H

#include "model/snapshot.h"

#define MAX_CLOCK_STEPS 8

/* Moves the times from before each of @steps onto the clock that the crash was stamped by. */
void snapshot__undo_clock_steps(struct snapshot *snapshot, const struct clock_step *steps,
				size_t nr);

#endif
