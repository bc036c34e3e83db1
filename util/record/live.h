/* SPDX-License-Identifier: GPL-2.0-only */
/* The viewers of `top`. Their argument is a struct live_options. */
#ifndef SEGVMON_RECORD_LIVE_H
#define SEGVMON_RECORD_LIVE_H

#include "record/viewer.h"
#include "symbols/finder.h"

struct live_options {
	struct search_paths paths;
	bool json;
};

viewer_fn live__stream, live__full_screen;

#endif
