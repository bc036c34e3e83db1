// SPDX-License-Identifier: GPL-2.0-only
#include "model/clock-steps.h"

struct timescale {
	struct clock_step steps[MAX_CLOCK_STEPS];
	size_t nr;
	u64 death;
	bool moved;
};

/*
 * A time belongs to the newest stretch of the clock that passed through it. The
 * stretches overlap only if the crash came a whole backward step after that step.
 */
static void rebase(struct timescale *scale, u64 *tai)
{
	u64 shift = 0, end = scale->death;

	if (!*tai)
		return;
	for (size_t i = scale->nr; i--;) {
		const struct clock_step *step = &scale->steps[i];
		/* The recorder learns of a step a moment after it. */
		u64 jump = step->after - step->before;
		u64 slack = min(min(jump, -jump) / 2, 60 * NSEC_PER_SEC);

		if (*tai >= step->after - slack && *tai <= end + slack)
			break;
		shift += jump;
		end = step->before;
	}
	*tai += shift;
	scale->moved |= shift != 0;
}

void crash__undo_clock_steps(struct crash *crash, struct cursor steps)
{
	struct timescale scale = { .death = crash__death(crash)->signal.tai };

	while (steps.left && scale.nr < MAX_CLOCK_STEPS)
		scale.nr += cursor__read(&steps, &scale.steps[scale.nr]);
	if (!scale.nr)
		return;
	rebase(&scale, &crash->victim.thread_since);
	rebase(&scale, &crash->victim.process_since);
	vec__for_each(delivery, &crash->deliveries) {
		rebase(&scale, &delivery->signal.tai);
		rebase(&scale, &delivery->signal.prior.tai);
		vec__for_each(fault, &delivery->faults)
			rebase(&scale, &fault->tai);
	}
	vec__for_each(entry, &crash->changes)
		rebase(&scale, &entry->change.tai);
	vec__for_each(event, &crash->events)
		rebase(&scale, &event->tai);
	for (int scope = 0; scope < NR_SCOPES; scope++) {
		rebase(&scale, &crash->senders[scope].tai);
		vec__for_each(module, &crash->spaces[scope].modules.list) {
			rebase(&scale, &module->info.loaded);
			rebase(&scale, &module->info.removed);
		}
	}
	crash->clock_stepped = scale.moved;
}
