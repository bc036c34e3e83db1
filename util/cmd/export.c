// SPDX-License-Identifier: GPL-2.0-only
/* segvmon export: writes a recording as a bundle, as a page, or in another tool's format. */
#include "cmd/builtin.h"
#include "cmd/reading-options.h"
#include "read/convert.h"

#define FORMATS "bundle, core, events, html, minidump, perf or trace"

static int parse_format(const struct option *option, const char *value, int unset __maybe_unused)
{
	*(enum conversion_format *)option->value = choose(option, value, conversion_format_names);
	return 0;
}

static void check_usage(const struct reading *reading, enum conversion_format format)
{
	if (format == TO_NOTHING)
		bad_usage("export needs a format: --to=" FORMATS);
	if (reading->analyzer.scrub && format != TO_BUNDLE && format != TO_EVENTS &&
	    format != TO_HTML)
		bad_usage("--scrub is for --to=bundle and --to=html: a core, a minidump, a "
			  "perf.data or a trace is made of memory and addresses");
	if ((reading->is_grouped || reading->history) && format != TO_HTML)
		bad_usage("--group and --history are for --to=html");
}

int cmd_export(int argc, const char **argv)
{
	static const char *const usage[] = {
		"segvmon export --to=<format> -o <file> [<options>] [<file>...]", NULL
	};
	struct reading reading = {};
	enum conversion_format format = TO_NOTHING;
	const char *path = NULL;
	const struct option own[] = {
		OPT_VALUE(0, "to", &format, "format", FORMATS, parse_format),
		OPT_STRING('o', "output", &path, "file", "where to write it, or -"),
		OPT_VALUE(0, "crash", &reading.only_crash, "n", "only this crash, or its process",
			  parse_count_option),
		OPT_GROUPING(&reading),
		OPT_VALUE(0, "history", &reading.history, "n",
			  "plot this many faults; over 64 needs --faults=all", parse_count_option),
		OPT_BOOLEAN(0, "scrub", &reading.analyzer.scrub, SCRUB_HELP),
		OPT_END(),
	};
	struct text group_option;
	int status;

	reading__parse(&reading, join_group_key(argc, argv, &group_option), argv, own, usage);
	check_usage(&reading, format);
	if (!path || !*path)
		bad_usage("export needs the name of a file to write: give -o");
	status = reading__open(&reading, false) ? 1 : reading__convert(&reading, format, path);
	return reading__close(&reading, status);
}
