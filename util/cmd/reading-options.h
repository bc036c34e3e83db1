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

/* Its value is the reading. */
#define OPT_GROUPING(v)                                                                      \
	{                                                                                    \
		.type = OPTION_CALLBACK, .long_name = "group", .value = (v), .argh = "key",  \
		.help = "count crashes by signature, fingerprint, comm, cpu, host or cause", \
		.callback = parse_grouping, .flags = PARSE_OPT_OPTARG | PARSE_OPT_NONEG      \
	}

int parse_grouping(const struct option *option, const char *value, int unset);
/*
 * The parser takes an optional value only after an =. With -i, a word that follows --group
 * is a further input if there is a file of that name. Returns the new count.
 */
int join_group_key(int argc, const char **argv, struct text *joined);

#endif
