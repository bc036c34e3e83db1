/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on a terminal's stderr for work that turns out to be slow. */
#ifndef SEGVMON_RENDER_PROGRESS_H
#define SEGVMON_RENDER_PROGRESS_H

#include "base/types.h"

struct progress {
	u64 next; /* monotonic; 0 for never */
	bool shown;
};

void progress__start(struct progress *progress);
void progress__update(struct progress *progress, size_t done, size_t total);
void progress__finish(struct progress *progress);

#endif
