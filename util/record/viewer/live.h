/* SPDX-License-Identifier: GPL-2.0-only */
/* The viewers of `top`. Each reads @pipe, and returns the exit status. */
#ifndef SEGVMON_RECORD_VIEWER_LIVE_H
#define SEGVMON_RECORD_VIEWER_LIVE_H

#include "record/viewer/viewer-child.h"

int live__stream(int pipe, struct viewer_tally *shared, const struct viewer_options *options);
int live__full_screen(int pipe, struct viewer_tally *shared, const struct viewer_options *options);

#endif
