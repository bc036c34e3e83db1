// SPDX-License-Identifier: GPL-2.0-only
#include "record/announce.h"
#include "base/log.h"
#include "model/signals.h"
#include "read/examiner.h"
#include "store/input.h"

static void take_crash(struct examiner *examiner, struct viewer_tally *tally,
		       const struct record *record)
{
	bool certain = record->flags & RECORD_CERTAIN;
	struct examination crash = { record };
	const struct digest *digest = &crash.digest;
	enum outcome outcome = examiner__examine(examiner, &crash, DEPTH_OUTCOME) ?
				       OUTCOME_UNDECIDED :
				       digest->outcome;

	/* The recorder sends a certain crash only if it is due. */
	if (outcome__is_crash(outcome) &&
	    (certain || announcement__is_due(&tally->announcements)) &&
	    !examiner__examine(examiner, &crash, DEPTH_CAUSE))
		say("%s[%u] %s: %s", digest->process_comm, digest->pid,
		    signal_text(digest->signo).s, digest->summary);
	viewer_tally__advance(tally, certain, outcome);
}

int announce(int pipe, struct viewer_tally *tally, const struct viewer_options *options)
{
	/* Our standard error is often a job's log, or the journal. */
	struct examiner examiner = { .broker.paths.cache = options->cache, .scrub = true };
	struct record record;
	struct input input;

	input__open_own(&input, pipe);
	while (input__next(&input, RECORD_BIT(RECORD_CRASH), &record) > 0) {
		take_crash(&examiner, tally, &record);
		/* We may run for weeks: hold no file open between crashes. */
		if (!input__has_more(&input))
			examiner__close_files(&examiner);
	}
	input__close(&input);
	examiner__exit(&examiner);
	return 0;
}
