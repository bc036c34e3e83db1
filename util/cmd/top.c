// SPDX-License-Identifier: GPL-2.0-only
/* segvmon top: the recorder, with a viewer that shows each crash as it happens. */
#include "cmd/builtin.h"
#include "record/live.h"
#include "cmd/record-options.h"

int cmd_top(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon top [<options>] [-- <command>...]", NULL };
	struct live_options live = { .paths.debuginfod = true };
	struct recorder_options options = { .live = true, .viewer_arg = &live };
	bool stdio = false;
	const struct option own[] = {
		OPT_BOOLEAN(0, "stdio", &stdio, "print each crash as text (the default on a pipe)"),
		OPT_BOOLEAN(0, "json", &live.json, "print each crash as a line of JSON"),
		OPT_STRING(0, "symfs", &live.paths.symfs, "dir",
			   "look for binaries under this directory first"),
		OPT_END(),
	};
	int status = recorder_options__parse(&options, argc, argv, own, usage);
	const char *term = getenv("TERM");

	live.paths.cache = options.cache_dir;
	options.full_screen = !stdio && !live.json && isatty(STDIN_FILENO) &&
			      isatty(STDOUT_FILENO) && term && strcmp(term, "dumb") != 0;
	options.viewer = options.full_screen ? live__full_screen : live__stream;
	status = status ?: recorder__run(&options);
	recorder_options__exit(&options);
	return status;
}
