// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/waits.h"
#include "code/unwind.h"
#include "runtimes/frames.h"
#include "runtimes/glibc.h"

#define MAX_DEADLOCK_STACKS 64
#define MAX_NAMED_IN_CYCLE  4

const struct thread *waits__awaited(const struct waits *waits, const struct thread *thread,
				    enum wait_kind *kind)
{
	const struct thread *joined;
	u32 owner;

	if (!thread->wait.address)
		return NULL;
	joined = hashmap__get(&waits->by_exit_futex, thread->wait.address);
	owner = glibc__mutex_owner(&thread->wait);
	if (kind)
		*kind = joined ? WAITS_TO_JOIN : WAITS_FOR_MUTEX;
	return joined || !owner ? joined : hashmap__get(&waits->by_ns_tid, owner);
}

/* One that was running at the crash may have come to wait only because the rest had stopped. */
static const struct thread *blocker_of(const struct waits *waits, const struct thread *thread)
{
	if ((thread->wait.flags & WAIT_HAS_TIMEOUT) || thread->state == STATE_RUNNING)
		return NULL;
	return waits__awaited(waits, thread, NULL);
}

/* @reached_from has, for each thread, the start of the search that first came to it. */
static void find_cycle(struct waits *waits, const struct thread *start,
		       const struct thread **reached_from)
{
	const struct thread *all = waits->snapshot->threads.at, *at = start, *member;

	if (waits->deadlock.nr || reached_from[start - all])
		return;
	for (; at && !reached_from[at - all]; at = blocker_of(waits, at))
		reached_from[at - all] = start;
	if (!at || reached_from[at - all] != start)
		return;
	member = at;
	do {
		vec__push(&waits->deadlock, (struct deadlocked){ member });
		member = blocker_of(waits, member);
	} while (member && member != at);
}

void waits__init(struct waits *waits, const struct view *view, const struct thread *lead)
{
	const struct snapshot *snapshot = view->snapshot;
	const struct thread **reached_from __free =
		xzalloc(snapshot->threads.nr * sizeof(struct thread *));

	*waits = (struct waits){ snapshot };
	vec__for_each(thread, &snapshot->threads) {
		hashmap__put(&waits->by_ns_tid, thread->ns_tid, thread);
		hashmap__put(&waits->by_exit_futex, thread->exit_futex, thread);
	}
	find_cycle(waits, lead, reached_from);
	vec__for_each(thread, &snapshot->threads)
		find_cycle(waits, thread, reached_from);
	for (size_t i = 0; i < min(waits->deadlock.nr, MAX_DEADLOCK_STACKS); i++)
		unwind_thread(view, waits->deadlock.at[i].thread, &waits->deadlock.at[i].stack);
}

void waits__exit(struct waits *waits)
{
	vec__for_each(member, &waits->deadlock)
		vec__exit(&member->stack.frames);
	vec__exit(&waits->deadlock);
	hashmap__exit(&waits->by_ns_tid, NULL);
	hashmap__exit(&waits->by_exit_futex, NULL);
}

static struct text name_of(const struct waits *waits, const struct thread *thread)
{
	const struct process *process = &waits->snapshot->process;

	return thread_text(thread->tid, thread__name(thread), process->pid, process->comm);
}

char *waits__describe(const struct waits *waits, const struct thread *thread)
{
	enum wait_kind kind;
	const struct thread *awaited = waits__awaited(waits, thread, &kind);

	return awaited ? describe_wait(kind, awaited == thread ? NULL : name_of(waits, awaited).s) :
			 NULL;
}

char *waits__describe_deadlock(const struct waits *waits)
{
	size_t nr = waits->deadlock.nr, named = min(nr, MAX_NAMED_IN_CYCLE);
	struct buffer text = {};

	for (size_t i = 0; i < named; i++) {
		const struct deadlocked *member = &waits->deadlock.at[i];
		const struct frame *place = stack__own_frame(&member->stack);
		char *wait __free = waits__describe(waits, member->thread);

		buffer__printf(&text, "%s%s",
			       !i	   ? "" :
			       i + 1 == nr ? ", and " :
					     ", ",
			       name_of(waits, member->thread).s);
		if (place && place->function)
			buffer__printf(&text, " in %.80s", place->function);
		buffer__printf(&text, " %s", wait);
	}
	if (named < nr)
		buffer__printf(&text, ", and so on round a cycle of %zu threads", nr);
	return buffer__take_string(&text);
}
