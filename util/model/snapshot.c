// SPDX-License-Identifier: GPL-2.0-only
#include "model/snapshot.h"

struct thread *snapshot__add_ended(struct snapshot *snapshot)
{
	snapshot->nr_ended++;
	return vec__push(&snapshot->threads, (struct thread){});
}

void thread__exit(struct thread *thread)
{
	vec__for_each(delivery, &thread->deliveries) {
		vec__exit(&delivery->faults);
		vec__exit(&delivery->branches);
	}
	vec__exit(&thread->deliveries);
	vec__exit(&thread->events);
}

void snapshot__exit(struct snapshot *snapshot)
{
	snapshot__for_each_ended(thread, snapshot)
		thread__exit(thread);
	vec__for_each(sender, &snapshot->senders)
		space__exit(&sender->space);
	vec__exit(&snapshot->heap.frees);
	vec__exit(&snapshot->chase.blocks);
	vec__exit(&snapshot->invocations);
	vec__exit(&snapshot->noted_symbols);
	free(snapshot->context.cwd);
	snapshot->context.cwd = NULL;
	vec__exit(&snapshot->threads);
	snapshot->nr_ended = 0;
	vec__exit(&snapshot->senders);
	space__exit(&snapshot->space);
	vec__exit(&snapshot->changes);
	vec__exit(&snapshot->jit_symbols);
	vec__exit(&snapshot->formats.list);
	free(snapshot->process.cgroup);
	snapshot->process.cgroup = NULL;
}

bool snapshot__is_certain(const struct snapshot *snapshot)
{
	if (snapshot->process.flags & PROCESS_ECHOES_CHILD)
		return false;
	snapshot__for_each_ended(thread, snapshot) {
		if (thread->flags & THREAD_CRASHED)
			return true;
	}
	return false;
}

bool snapshot__needs_unwinding(const struct snapshot *snapshot)
{
	return snapshot->nr_ended > 1 || snapshot->threads.at[0].deliveries.nr > 1 ||
	       !snapshot__is_certain(snapshot);
}

size_t snapshot__count_faults(const struct snapshot *snapshot)
{
	size_t count = 0;

	snapshot__for_each_ended(thread, snapshot) {
		u32 before = 0;

		vec__for_each(delivery, &thread->deliveries) {
			count += min(delivery->faults.nr, delivery->nr_faults - before);
			before = delivery->nr_faults;
		}
	}
	return count;
}

u64 snapshot__first_tai(const struct snapshot *snapshot)
{
	u64 tai = snapshot->changes.nr ? snapshot->changes.at[0].tai : ~0ULL;

	snapshot__for_each_ended(thread, snapshot) {
		const struct delivery *first = thread->deliveries.at;

		tai = min(tai, first->tai);
		if (first->faults.nr)
			tai = min(tai, first->faults.at[0].tai);
	}
	return tai;
}

void snapshot__join_stack(struct snapshot *snapshot, const struct map_change *stack)
{
	vec__for_each(change, &snapshot->changes) {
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

static bool belongs_to(const struct process *process, const struct map_change *change)
{
	if (change->tai >= process->since)
		return !(change->flags & CHANGE_INHERITED);
	return process->flags & (PROCESS_IS_FORK | PROCESS_CLOCK_STEPPED);
}

void snapshot__settle_changes(struct snapshot *snapshot)
{
	const struct process *process = &snapshot->process;
	size_t kept = 0;

	vec__sort(&snapshot->changes, by_time);
	vec__for_each(change, &snapshot->changes) {
		const struct map_change *last = kept ? &snapshot->changes.at[kept - 1] : NULL;
		bool inherited = change->tai < process->since && (process->flags & PROCESS_IS_FORK);

		if (!belongs_to(process, change) ||
		    (last && last->tai == change->tai && last->start == change->start))
			continue;
		change->flags &= ~CHANGE_INHERITED;
		change->flags |= inherited ? CHANGE_INHERITED : 0;
		if (!change->pid)
			change->pid = inherited ? process->parent_pid : process->pid;
		snapshot->changes.at[kept++] = *change;
	}
	snapshot->changes.nr = kept;
}
