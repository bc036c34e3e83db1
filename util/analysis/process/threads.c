// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/process/threads.h"

#include "runtimes/glibc.h"
#include "code/unwind.h"

static void add_captured(struct peers *peers, const struct snapshot *snapshot,
			 const struct thread *thread, const struct delivery *signal, bool crashed)
{
	bool was_woken = signal->syscall >= 0 && signal->signo && signal->code <= 0 &&
			 !(signal->flags & SIGNAL_FROM_SELF);

	vec__push(&peers->list,
		  (struct peer){ thread->tid, thread->ns_tid, thread->comm, crashed,
				 was_woken ? STATE_SLEEPING : STATE_RUNNING, signal->syscall,
				 thread->exit_futex, thread->thread_pointer, &signal->regs,
				 &signal->wait, &snapshot->space });
}

static void list_threads(struct peers *peers, const struct snapshot *snapshot,
			 const struct ending *ending)
{
	add_captured(peers, snapshot, ending->lead.thread, ending->lead.signals[0], true);
	vec__for_each(thread, &snapshot->threads) {
		const struct delivery *signal = NULL;

		vec__for_each(chain, &ending->others) {
			if (chain->thread == thread && chain->signals[0]->trap.kind)
				signal = chain->signals[0];
		}
		if (thread != ending->lead.thread)
			add_captured(peers, snapshot, thread, signal ?: thread__end(thread),
				     signal);
	}
	vec__for_each(other, &snapshot->others)
		vec__push(&peers->list, (struct peer){ other->tid, other->ns_tid, other->comm,
						       false, other->state, other->syscall,
						       other->exit_futex, other->thread_pointer,
						       &other->regs, &other->wait, &other->stack });
}

static void find_waits(struct peers *peers)
{
	struct hashmap by_ns_tid = {}, by_exit_futex = {};

	vec__for_each(peer, &peers->list) {
		hashmap__put(&by_ns_tid, peer->ns_tid, peer);
		hashmap__put(&by_exit_futex, peer->exit_futex, peer);
	}
	vec__for_each(peer, &peers->list) {
		u32 owner = glibc__mutex_owner(peer->wait);

		if (!peer->wait->address)
			continue;
		peer->waits_for = hashmap__get(&by_exit_futex, peer->wait->address);
		if (peer->waits_for)
			peer->wait_kind = WAITS_TO_JOIN;
		else if (owner && (peer->waits_for = hashmap__get(&by_ns_tid, owner)))
			peer->wait_kind = WAITS_FOR_MUTEX;
	}
	hashmap__exit(&by_ns_tid, NULL);
	hashmap__exit(&by_exit_futex, NULL);
}

/* One that was running at the crash may have come to wait only because the rest had stopped. */
static struct peer *blocker_of(const struct peer *peer)
{
	if ((peer->wait->flags & WAIT_HAS_TIMEOUT) || peer->state == STATE_RUNNING)
		return NULL;
	return (struct peer *)peer->waits_for;
}

/* The first cycle; which is the one that holds up the crashed thread, if any does. */
static void find_deadlock(struct peers *peers)
{
	const struct peer **reached_from __free = xzalloc(peers->list.nr * sizeof(struct peer *));

	vec__for_each(start, &peers->list) {
		struct peer *at = start, *member;

		for (; at && !reached_from[at - peers->list.at]; at = blocker_of(at))
			reached_from[at - peers->list.at] = start;
		if (!at || reached_from[at - peers->list.at] != start)
			continue;
		member = at;
		do {
			vec__push(&peers->deadlock, member);
			member = blocker_of(member);
		} while (member && member != at);
		return;
	}
}

void peer__unwind(const struct peer *peer, const struct view *view, struct stack *stack)
{
	static const struct space nothing;

	if (!registers__has(peer->regs, view->snapshot->host.arch->ip))
		return;
	unwind(view, view->snapshot->process.flags & PROCESS_COMPAT ? &nothing : peer->memory,
	       peer->regs, stack);
}

void peers__init(struct peers *peers, const struct view *view, const struct ending *ending)
{
	*peers = (struct peers){};
	list_threads(peers, view->snapshot, ending);
	vec__for_each(peer, &peers->list) {
		peer->is_main = peer->tid == view->snapshot->process.pid;
		peer->is_named = strcmp(peer->comm, view->snapshot->process.comm) != 0;
	}
	find_waits(peers);
	find_deadlock(peers);
	for (size_t i = 0; i < min(peers->deadlock.nr, MAX_DEADLOCK_STACKS); i++)
		peer__unwind(peers->deadlock.at[i], view, &peers->deadlock.at[i]->stack);
}

void peers__exit(struct peers *peers)
{
	vec__for_each(peer, &peers->list)
		vec__exit(&peer->stack.frames);
	vec__exit(&peers->list);
	vec__exit(&peers->deadlock);
}
