// SPDX-License-Identifier: GPL-2.0-only
/* segvmon record: captures to a file, and says a line about each crash. */
#include "analysis/incident.h"
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/record-options.h"
#include "store/input.h"
#include "model/signals.h"

static int announce(int pipe, struct viewer_tally *tally, const void *arg)
{
	const struct recorder_options *options = arg;
	struct analyzer analyzer = { .symbols.paths.cache = options->cache_dir };
	struct incident incident;
	struct record record;
	struct input input;

	/* A pipe that we write to must end when the recorder is done with it. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	input__open_own(&input, pipe);
	while (input__next(&input, RECORD_BIT(RECORD_CRASH), &record) > 0) {
		if (!incident__open(&incident, &analyzer, record.data, record.size) &&
		    incident.outcome != OUTCOME_HANDLED) {
			tally->confirmed += !(record.flags & RECORD_CERTAIN);
			if ((record.flags & RECORD_CERTAIN) ||
			    announcement__is_due(&tally->announcements)) {
				incident__explain(&incident, &analyzer);
				say("%s[%u] %s: %s", incident.crash.victim.process_comm,
				    incident.crash.victim.pid,
				    signal_text(incident__signal(&incident)->signo).s,
				    incident.cause.summary);
			}
		}
		incident__exit(&incident);
		/* We may run for weeks: hold no file open between crashes. */
		if (!input__has_more(&input))
			symbols__exit(&analyzer.symbols);
	}
	input__close(&input);
	analyzer__exit(&analyzer);
	return 0;
}

int cmd_record(int argc, const char **argv)
{
	static const char *const usage[] = { "segvmon record [<options>] [-- <command>...]", NULL };
	struct recorder_options options = { .output = DEFAULT_FILE,
					    .viewer = announce,
					    .viewer_arg = &options };
	const struct option own[] = { OPT_END() };
	int status = recorder_options__parse(&options, argc, argv, own, usage) ?:
			     recorder__run(&options);

	recorder_options__exit(&options);
	return status;
}
