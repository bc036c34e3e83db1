/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's option parser, and what all the subcommands want of it. */
#ifndef SEGVMON_CMD_OPTIONS_H
#define SEGVMON_CMD_OPTIONS_H

#include "base/proc.h"

#define BUILD_BUG_ON_ZERO(condition) (sizeof(struct { int : -!!(condition); }))
#include <subcmd/parse-options.h>

#define EXIT_USAGE 129

/* In the defval of an option whose values add up. */
#define MAY_BE_REPEATED 1

#define OPT_WITH_VALUE(s, l, v, a, h, f, d)                                                        \
	{                                                                                          \
		.type = OPTION_CALLBACK, .short_name = (s), .long_name = (l), .value = (v),        \
		.argh = (a), .help = (h), .callback = (f), .defval = (d), .flags = PARSE_OPT_NONEG \
	}

/* An option with one value, for which --no-NAME would mean nothing; and one with any number. */
#define OPT_VALUE(s, l, v, a, h, f) OPT_WITH_VALUE(s, l, v, a, h, f, 0)
#define OPT_LIST(s, l, v, a, h, f)  OPT_WITH_VALUE(s, l, v, a, h, f, MAY_BE_REPEATED)

/* Its value is a const char *. */
#define OPT_SYMFS(v)                                                                    \
	OPT_VALUE(0, "symfs", v, "dir", "look for binaries under this directory first", \
		  parse_directory_option)

/*
 * Like parse_options(), but -h and --help print to stdout and succeed, and no value silently
 * replaces an earlier one. Returns what is left.
 */
int parse_command(int argc, const char **argv, const struct option *chained,
		  const char *const usage[], int flags);

void bad_usage(const char *format, ...) __printf(1, 2) __noreturn;
/* "bad value 'x' for --name: expected …" */
void bad_value(const struct option *option, const char *value, const char *expected) __noreturn;
/* The index of @value among @names, which end with NULL; or it does not return. */
int choose(const struct option *option, const char *value, const char *const names[]);

/* For a callback: calls @add, which exits on a bad one, for each word of a list with commas. */
typedef void add_word_fn(const struct option *option, const char *word);
int parse_list_option(const struct option *option, const char *value, add_word_fn *add);

/* Callbacks. The values are a struct pids, a u64 of bytes, and a u64 of 1 or more. */
int parse_pids_option(const struct option *option, const char *value, int unset);
int parse_size_option(const struct option *option, const char *value, int unset);
int parse_count_option(const struct option *option, const char *value, int unset);
/* Keeps the value, which must name a directory. */
int parse_directory_option(const struct option *option, const char *value, int unset);
/* Adds the whole value to a struct strings. */
int parse_file_option(const struct option *option, const char *value, int unset);
/* Adds each word of a list to a struct strings. */
int parse_words_option(const struct option *option, const char *value, int unset);
/* Adds to a u64 mask. */
int parse_signals_option(const struct option *option, const char *value, int unset);

/* @chosen, or ~/.debug. NULL if there is no home. The result is never freed. */
const char *cache_directory(const char *chosen);

#endif
