/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The publisher: a second viewer, for --events and --metrics. It gets every crash, and neither
 * the recorder nor the other viewer ever waits for it.
 */
#ifndef SEGVMON_RECORD_VIEWER_PUBLISHER_CHILD_H
#define SEGVMON_RECORD_VIEWER_PUBLISHER_CHILD_H

#include "record/viewer/viewer-child.h"

/* Reads @pipe to its end, and returns the exit status. */
int publish(int pipe, struct viewer_tally *tally, const struct viewer_options *options);

#endif
