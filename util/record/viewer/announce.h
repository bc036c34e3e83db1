/* SPDX-License-Identifier: GPL-2.0-only */
/* The viewer of `record`: a line on standard error for each crash, or for some. */
#ifndef SEGVMON_RECORD_VIEWER_ANNOUNCE_H
#define SEGVMON_RECORD_VIEWER_ANNOUNCE_H

#include "record/viewer/viewer-child.h"

/* Reads @pipe to its end, and returns the exit status. */
int announce(int pipe, struct viewer_tally *tally, const struct viewer_options *options);

#endif
