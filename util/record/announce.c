// SPDX-License-Identifier: GPL-2.0-only
#include "record/announce.h"
#include "analysis/incident.h"
#include "base/log.h"
#include "model/signals.h"
#include "store/input.h"

static void take_crash(struct analyzer *analyzer, struct viewer_tally *tally,
		       const struct record *record)
{
	bool certain = record->flags & RECORD_CERTAIN;
	struct incident incident;
	bool is_crash = !incident__open(&incident, analyzer, record->data, record->size) &&
			incident.outcome != OUTCOME_HANDLED;

	/* The recorder sends a certain crash only if it is due. */
	if (is_crash && (certain || announcement__is_due(&tally->announcements))) {
		incident__explain(&incident, analyzer);
		say("%s[%u] %s: %s", incident.crash.victim.process_comm, incident.crash.victim.pid,
		    signal_text(incident__signal(&incident)->signo).s, incident.cause.summary);
	}
	viewer_tally__advance(tally, is_crash && !certain);
	incident__exit(&incident);
}

int announce(int pipe, struct viewer_tally *tally, const struct viewer_options *options)
{
	struct analyzer analyzer = { .symbols.paths.cache = options->cache };
	struct record record;
	struct input input;

	input__open_own(&input, pipe);
	while (input__next(&input, RECORD_BIT(RECORD_CRASH), &record) > 0) {
		take_crash(&analyzer, tally, &record);
		/* We may run for weeks: hold no file open between crashes. */
		if (!input__has_more(&input))
			symbols__exit(&analyzer.symbols);
	}
	input__close(&input);
	analyzer__exit(&analyzer);
	return 0;
}
