// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/lead.h"

static const struct thread *first_thread(const struct snapshot *snapshot)
{
	const struct thread *first = snapshot->threads.at;

	vec__for_each(thread, &snapshot->threads) {
		if (thread->regs.known &&
		    (thread->tid == snapshot->process.pid || !first->regs.known))
			first = thread;
	}
	return first;
}

/* The end of the chain of waits that begins at @first; or else one that does not sleep. */
static const struct thread *find_laggard(const struct waits *waits, const struct thread *first)
{
	const struct thread *laggard = first, *awaited;

	for (size_t i = 0; i < waits->snapshot->threads.nr; i++) {
		awaited = waits__awaited(waits, laggard, NULL);
		if (!awaited || !awaited->regs.known)
			break;
		laggard = awaited;
	}
	vec__for_each(thread, &waits->snapshot->threads) {
		if (laggard == first && first->state == STATE_SLEEPING && thread->regs.known &&
		    (thread->state == STATE_RUNNING || thread->state == STATE_UNINTERRUPTIBLE))
			laggard = thread;
	}
	return laggard;
}

const struct thread *threads__choose_lead(const struct view *view, bool hangs, bool *is_deadlocked)
{
	const struct thread *first = first_thread(view->snapshot);
	struct waits waits __cleanup(waits__exit);

	waits__init(&waits, view, first);
	*is_deadlocked = waits.deadlock.nr;
	if (*is_deadlocked)
		return waits.deadlock.at->thread;
	return hangs ? find_laggard(&waits, first) : first;
}
