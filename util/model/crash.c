// SPDX-License-Identifier: GPL-2.0-only
#include "model/crash.h"

void crashed_thread__exit(struct crashed_thread *thread)
{
	vec__for_each(delivery, &thread->deliveries) {
		vec__exit(&delivery->faults);
		vec__exit(&delivery->branches);
	}
	vec__exit(&thread->deliveries);
	vec__exit(&thread->events);
}

void crash__exit(struct crash *crash)
{
	vec__for_each(thread, &crash->threads)
		crashed_thread__exit(thread);
	vec__for_each(sender, &crash->senders)
		space__exit(&sender->space);
	vec__for_each(thread, &crash->others)
		space__exit(&thread->stack);
	vec__exit(&crash->others);
	vec__exit(&crash->heap.frees);
	space__exit(&crash->deep_stack);
	vec__exit(&crash->invocations);
	space__exit(&crash->script_texts);
	vec__exit(&crash->noted_symbols);
	free(crash->context.cwd);
	crash->context.cwd = NULL;
	vec__exit(&crash->threads);
	vec__exit(&crash->senders);
	space__exit(&crash->space);
	vec__exit(&crash->changes);
	vec__exit(&crash->jit_symbols);
	vec__exit(&crash->formats.list);
	free(crash->process.cgroup);
	crash->process.cgroup = NULL;
}

bool crash__is_certain(const struct crash *crash)
{
	if (crash->process.flags & PROCESS_ECHOES_CHILD)
		return false;
	vec__for_each(thread, &crash->threads) {
		if (thread->flags & THREAD_CRASHED)
			return true;
	}
	return false;
}

bool crash__needs_unwinding(const struct crash *crash)
{
	return crash->threads.nr > 1 || crash->threads.at[0].deliveries.nr > 1 ||
	       !crash__is_certain(crash);
}

size_t crash__count_faults(const struct crash *crash)
{
	size_t count = 0;

	vec__for_each(thread, &crash->threads) {
		u32 before = 0;

		vec__for_each(delivery, &thread->deliveries) {
			count += min(delivery->faults.nr, delivery->nr_faults - before);
			before = delivery->nr_faults;
		}
	}
	return count;
}

u64 crash__first_tai(const struct crash *crash)
{
	u64 tai = crash->changes.nr ? crash->changes.at[0].tai : ~0ULL;

	vec__for_each(thread, &crash->threads) {
		const struct delivery *first = thread->deliveries.at;

		tai = min(tai, first->tai);
		if (first->faults.nr)
			tai = min(tai, first->faults.at[0].tai);
	}
	return tai;
}

void crash__join_stack(struct crash *crash, const struct map_change *stack)
{
	vec__for_each(change, &crash->changes) {
		if (change->tai != stack->tai)
			continue;
		change->pid = stack->pid;
		change->regs = stack->regs;
		change->stack = stack->stack;
	}
}

/* Of two copies of a change, the process's own comes first, and then one with a stack. */
static int by_time(const void *a, const void *b)
{
	const struct map_change *x = a, *y = b;

	return compare(x->tai, y->tai)							 ?:
		       compare(x->flags & CHANGE_INHERITED, y->flags & CHANGE_INHERITED) ?:
		       compare(change__has_stack(y), change__has_stack(x));
}

static bool belongs_to(const struct crashed_process *process, const struct map_change *change)
{
	if (change->tai >= process->since)
		return !(change->flags & CHANGE_INHERITED);
	return process->flags & (PROCESS_IS_FORK | PROCESS_CLOCK_STEPPED);
}

void crash__settle_changes(struct crash *crash)
{
	const struct crashed_process *process = &crash->process;
	size_t kept = 0;

	vec__sort(&crash->changes, by_time);
	vec__for_each(change, &crash->changes) {
		const struct map_change *last = kept ? &crash->changes.at[kept - 1] : NULL;
		bool inherited = change->tai < process->since && (process->flags & PROCESS_IS_FORK);

		if (!belongs_to(process, change) ||
		    (last && last->tai == change->tai && last->start == change->start))
			continue;
		change->flags &= ~CHANGE_INHERITED;
		change->flags |= inherited ? CHANGE_INHERITED : 0;
		if (!change->pid)
			change->pid = inherited ? process->parent_pid : process->pid;
		crash->changes.at[kept++] = *change;
	}
	crash->changes.nr = kept;
}
