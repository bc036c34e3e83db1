// SPDX-License-Identifier: GPL-2.0-only
/* segvmon snapshot: where the threads of a live process are. */
#include "base/log.h"
#include "base/proc.h"
#include "cmd/builtin.h"
#include "cmd/options.h"
#include "read/snapshot-run.h"

int cmd_snapshot(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon snapshot -p <pid> [<options>]", NULL };
	struct snapshot_options options = { .paths.debuginfod = true };
	struct pids pids = {};
	const struct option own[] = {
		OPT_LIST('p', "pid", &pids, "pid", "the process, which is not stopped",
			 parse_pids_option),
		OPT_STRING('o', "output", &options.output, "file",
			   "also write a recording; - is standard output"),
		OPT_BOOLEAN(0, "json", &options.json, "print a line of JSON"),
		OPT_BOOLEAN(0, "scrub", &options.scrub, "print no addresses, values or arguments"),
		OPT_SYMFS(&options.paths.symfs),
		OPT_STRING(0, "buildid-dir", &options.paths.cache, "dir",
			   "with -o, where to keep its binaries (~/.debug)"),
		OPT_BOOLEAN('v', "verbose", &options.verbose, "show everything, unfolded"),
		OPT_END(),
	};

	if (parse_command(argc, argv, own, usage, 0) || pids.list.nr != 1)
		bad_usage("name one process with -p");
	if (options.scrub && options.output)
		bad_usage("a recording has values, so -o cannot go with --scrub; scrub it "
			  "afterwards with segvmon export");
	options.pid = pids.list.at[0];
	vec__exit(&pids.list);
	options.paths.cache = cache_directory(options.paths.cache);
	log__set_verbose(options.verbose);
	return snapshot__run(&options);
}
