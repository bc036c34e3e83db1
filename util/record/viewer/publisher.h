/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorder's end of the publisher. Each call does nothing without --events or --metrics. */
#ifndef SEGVMON_RECORD_VIEWER_PUBLISHER_H
#define SEGVMON_RECORD_VIEWER_PUBLISHER_H

#include "record/viewer/viewer.h"

struct publisher {
	struct viewer_options options;
	struct viewer viewer;
};

/* @wanted is the other viewer's options, with the sinks. */
void publisher__init(struct publisher *publisher, const struct viewer_options *wanted);
void publisher__exit(struct publisher *publisher);
/* Tries the sinks, and starts the child. Returns 0, or logs the error and returns -errno. */
int publisher__start(struct publisher *publisher);
/* Tells it that the rings have just been drained, and what has been lost so far. */
void publisher__beat(struct publisher *publisher, const struct counters *losses, bool is_recording);
/* Whether its events go where standard error does, so that an announcement would repeat them. */
bool publisher__shares_journal(const struct publisher *publisher);
/* At the end, warns of the crashes that have no event. */
void publisher__warn_of_losses(const struct publisher *publisher);

#endif
