// SPDX-License-Identifier: GPL-2.0-only
/* segvmon top: the recorder, with a viewer that shows each crash as it happens. */
#include "cmd/builtin.h"
#include "cmd/record-options.h"
#include "render/tui.h"

int cmd_top(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon top [<options>] [-- <command>...]", NULL };
	struct recorder_options options = { .viewer.kind = VIEWER_TEXT };
	bool stdio = false, json = false;
	const struct option own[] = {
		OPT_BOOLEAN(0, "stdio", &stdio, "print each crash as text (the default on a pipe)"),
		OPT_BOOLEAN(0, "json", &json, "print each crash as a line of JSON"),
		OPT_SYMFS(&options.viewer.symfs),
		OPT_END(),
	};
	int status = recorder_options__parse(&options, argc, argv, own, usage);

	if (json)
		options.viewer.kind = VIEWER_JSON;
	else if (!stdio && tui__has_terminal())
		options.viewer.kind = VIEWER_SCREEN;
	status = status ?: recorder__run(&options);
	recorder_options__exit(&options);
	return status;
}
