/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that `record` and `top` share. */
#ifndef SEGVMON_CMD_RECORD_OPTIONS_H
#define SEGVMON_CMD_RECORD_OPTIONS_H

#include "cmd/options.h"
#include "record/recorder.h"

/*
 * Parses them, and the subcommand's @own, which end with a plain OPT_END(). Exits on
 * bad usage. Returns 0, or the exit status after saying that the target is not there.
 */
int recorder_options__parse(struct recorder_options *options, int argc, const char **argv,
			    const struct option *own, const char *const usage[]);
void recorder_options__exit(struct recorder_options *options);

#endif
