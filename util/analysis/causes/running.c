// SPDX-License-Identifier: GPL-2.0-only
/* A process that has not ended. */
#include "analysis/causes/phrases.h"
#include "base/text.h"
#include "model/terms.h"

enum support rule_hang(const struct facts *f, struct finding *finding __maybe_unused)
{
	return !f->snapshot->nr_ended && f->waits->deadlock.nr ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

enum support rule_none(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->snapshot->nr_ended ? SUPPORT_NONE : SUPPORT_DECISIVE;
}

void word_hang(struct wording *w)
{
	char *cycle __free = waits__describe_deadlock(w->f->waits);

	conclude(w, "Deadlock: %s.", cycle);
	add_evidence(w, "None of those waits has a timeout.");
}

void word_none(struct wording *w)
{
	size_t nr_in[STATE_EXITING + 1] = {};
	struct buffer states __buffer = {};

	vec__for_each(thread, &w->f->snapshot->threads)
		nr_in[thread->state <= STATE_EXITING ? thread->state : 0]++;
	for (int state = STATE_RUNNING; state <= STATE_EXITING; state++) {
		if (nr_in[state])
			buffer__printf(&states, ", %zu %s", nr_in[state], run_state_names[state]);
	}
	conclude(w, "No deadlock was found: %s%s.",
		 count_text(w->f->snapshot->threads.nr, "thread", "threads").s,
		 buffer__string(&states));
	add_evidence(w, "Only waits for glibc's mutexes and for the end of a thread are followed; "
			"the stacks show any other.");
}
