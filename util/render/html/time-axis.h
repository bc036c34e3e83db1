/* SPDX-License-Identifier: GPL-2.0-only */
/* A time axis on which the few long pauses are drawn short, so that the bursts can be seen. */
#ifndef SEGVMON_RENDER_HTML_TIME_AXIS_H
#define SEGVMON_RENDER_HTML_TIME_AXIS_H

#include "base/vec.h"

#define MAX_PAUSES 4

struct time_axis {
	VEC(u64) moments; /* the caller adds these, at least one, and frees them */
	struct pause {
		u64 start, length;
	} pauses[MAX_PAUSES]; /* longest first */
	size_t nr_pauses;
	double pause_width, width; /* as drawn, in nanoseconds */
};

void time_axis__settle(struct time_axis *axis);
/* From 0 for the first moment to 1 for the last. */
double time_axis__place(const struct time_axis *axis, u64 moment);
/* How long before the last moment that @place is. */
u64 time_axis__age_at(const struct time_axis *axis, double place);

#endif
