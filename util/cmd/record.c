// SPDX-License-Identifier: GPL-2.0-only
/* segvmon record: captures to a file, and says a line about each crash. */
#include "cmd/builtin.h"
#include "cmd/record-options.h"
#include "format/format.h"
#include "record/helper/helper.h"

int cmd_record(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon record [<options>] [-- <command>...]", NULL };
	struct recorder_options options = { .output = DEFAULT_FILE,
					    .viewer.kind = VIEWER_ANNOUNCE };
	const struct option own[] = { OPT_END() };
	int status;

	if (viewer_child__is_meant(argc, argv))
		return viewer_child__run(argv);
	if (file_helper__is_meant(argc, argv))
		return file_helper__run();
	status = recorder_options__parse(&options, argc, argv, own, usage);
	status = status ?: recorder__run(&options);
	recorder_options__exit(&options);
	return status;
}
