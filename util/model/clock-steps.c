// SPDX-License-Identifier: GPL-2.0-only
#include "model/clock-steps.h"

struct timescale {
	const struct clock_step *steps;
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

static void rebase_thread(struct timescale *scale, struct thread *thread)
{
	rebase(scale, &thread->since);
	vec__for_each(delivery, &thread->deliveries) {
		rebase(scale, &delivery->tai);
		rebase(scale, &delivery->prior.tai);
		vec__for_each(fault, &delivery->faults)
			rebase(scale, &fault->tai);
	}
	vec__for_each(event, &thread->events)
		rebase(scale, &event->tai);
}

static void rebase_modules(struct timescale *scale, struct space *space)
{
	vec__for_each(module, &space->modules.list) {
		rebase(scale, &module->info.loaded);
		rebase(scale, &module->info.removed);
	}
}

static void rebase_blocks(struct timescale *scale, struct snapshot *snapshot)
{
	vec__for_each(entry, &snapshot->heap.frees)
		rebase(scale, &entry->tai);
	vec__for_each(block, &snapshot->chase.blocks) {
		rebase(scale, &block->allocated.tai);
		rebase(scale, &block->freed.tai);
	}
	rebase(scale, &snapshot->chase.watched.last.tai);
}

void snapshot__undo_clock_steps(struct snapshot *snapshot, const struct clock_step *steps,
				size_t nr)
{
	struct timescale scale = { steps, nr, thread__end(snapshot__last_ended(snapshot))->tai };

	if (!nr)
		return;
	rebase(&scale, &snapshot->process.since);
	rebase_modules(&scale, &snapshot->space);
	rebase_blocks(&scale, snapshot);
	snapshot__for_each_ended(thread, snapshot)
		rebase_thread(&scale, thread);
	vec__for_each(change, &snapshot->changes)
		rebase(&scale, &change->tai);
	vec__for_each(sender, &snapshot->senders) {
		rebase(&scale, &sender->tai);
		rebase_modules(&scale, &sender->space);
	}
	if (scale.moved)
		snapshot->process.flags |= PROCESS_CLOCK_STEPPED;
}
