// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "model/signals.h"
#include "read/analyzer.h"
#include "record/viewer/announce.h"
#include "store/input.h"

static void take_crash(struct analyzer *analyzer, struct viewer_tally *tally,
		       const struct record *record)
{
	bool certain = record->flags & RECORD_CERTAIN;
	struct crash crash = { record };
	const struct report_head *head = &crash.head;
	enum outcome outcome = analyzer__analyze(analyzer, &crash, DEPTH_OUTCOME) ?
				       OUTCOME_UNDECIDED :
				       head->outcome;

	/* The recorder sends a certain crash only if it is due. */
	if (outcome__is_crash(outcome) &&
	    (certain || announcement__is_due(&tally->announcements)) &&
	    !analyzer__analyze(analyzer, &crash, DEPTH_CAUSE))
		say("%s[%u] %s: %s", head->process_comm, head->pid, signal_text(head->signo).s,
		    head->summary);
	viewer_tally__advance(tally, certain, outcome);
}

int announce(int pipe, struct viewer_tally *tally, const struct viewer_options *options)
{
	/* Our standard error is often a job's log, or the journal. */
	struct analyzer analyzer = { .broker.paths.cache = options->cache, .scrub = true };
	struct record record;
	struct input input;

	input__open_own(&input, pipe);
	while (input__next(&input, RECORD_BIT(RECORD_CRASH), &record) > 0) {
		take_crash(&analyzer, tally, &record);
		/* We may run for weeks: hold no file open between crashes. */
		if (!input__has_more(&input))
			analyzer__close_files(&analyzer);
	}
	input__close(&input);
	analyzer__exit(&analyzer);
	return 0;
}
