// SPDX-License-Identifier: GPL-2.0-only
/* segvmon chase: runs a command until the guilty line of its memory bug is known. */
#include "base/log.h"
#include "capture/requirements.h"
#include "chase/chase.h"
#include "cmd/builtin.h"
#include "cmd/options.h"
#include "format/format.h"
#include "store/buildid-cache.h"

int cmd_chase(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon chase [<options>] -- <command>...", NULL };
	struct chase_options options = {
		{ .capture = { .stack_size = DEFAULT_STACK_SIZE },
		  .output = DEFAULT_FILE,
		  .cache_size = DEFAULT_CACHE_SIZE,
		  .viewer.kind = VIEWER_ANNOUNCE },
		DEFAULT_RUNS,
	};
	struct recorder_options *recorder = &options.recorder;
	bool verbose = false;
	const struct option own[] = {
		OPT_STRING('o', "output", &recorder->output, "file",
			   "keep the run that says most here"),
		OPT_VALUE(0, "runs", &options.max_runs, "n", "run it at most this often (4)",
			  parse_count_option),
		OPT_BOOLEAN(0, "follow", &recorder->follow,
			    "a run lasts until the command's last descendant has ended"),
		OPT_BOOLEAN(0, "json", &options.json, "print the report as a line of JSON"),
		OPT_STRING(0, "buildid-dir", &recorder->cache_dir, "dir",
			   "keep crashed binaries here (~/.debug)"),
		OPT_BOOLEAN('v', "verbose", &verbose, "say more, and show the report unfolded"),
		OPT_END(),
	};
	struct stat st;

	if (!parse_command(argc, argv, own, usage, PARSE_OPT_STOP_AT_NON_OPTION))
		bad_usage("name the command to chase; for a process that is running, see segvmon "
			  "record --chase");
	if (!*recorder->output || !strcmp(recorder->output, "-") ||
	    (!lstat(recorder->output, &st) && !S_ISREG(st.st_mode)))
		bad_usage("-o needs the name of a plain file, since a later run may replace it");
	log__set_verbose(verbose);
	log__set_failure_status(EXIT_RECORDER_FAILED);
	recorder->command = argv;
	recorder->viewer.cache = recorder->cache_dir = cache_directory(recorder->cache_dir);
	return requirements__check() ? EXIT_RECORDER_FAILED : chase__run(&options);
}
