/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that `report`, `script` and `export` share. */
#ifndef SEGVMON_CMD_READING_OPTIONS_H
#define SEGVMON_CMD_READING_OPTIONS_H

#include "cmd/options.h"
#include "read/reading.h"

#define SCRUB_HELP "leave out memory, values, arguments and messages"

/* Parses the shared options and the subcommand's @own. Exits on bad usage. */
void reading__parse(struct reading *reading, int argc, const char **argv, const struct option *own,
		    const char *const usage[]);

#endif
