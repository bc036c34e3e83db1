// SPDX-License-Identifier: GPL-2.0-only
/* Snapshots of a process that is still running. */
#include "example.h"

/* Its one thread waits for a mutex that it holds itself. */
static void start_relocking(struct synthetic *s, bool has_ended, u32 flags)
{
	start_read(s, LOAD, 0, 0);
	s->signal->wait = (struct futex_wait){
		SYNTHETIC_DATA, 0, 2, WAIT_HAS_WORDS | flags, { 2, 0, 100, 1 }
	};
	if (has_ended)
		return;
	s->thread->state = STATE_SLEEPING;
	s->thread->regs = s->signal->regs;
	s->thread->wait = s->signal->wait;
	thread__exit(s->thread);
	s->snapshot.nr_ended = 0;
}

EXAMPLE(locks_twice, hang, sent, "Deadlock")
{
	start_relocking(s, false, 0);
}

EXAMPLE(locks_twice_with_a_timeout, none, hang, "No deadlock")
{
	start_relocking(s, false, WAIT_HAS_TIMEOUT);
}

EXAMPLE(has_crashed, null, none, "Null pointer")
{
	start_relocking(s, true, 0);
}
