// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies each thread's stack so that it goes with its registers. That holds if the thread has had
 * no CPU between two looks at it. One that keeps running is sampled instead.
 */
#include <unistd.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/progress.h"
#include "source/live.h"

#define ALL_STACKS   (64 * MiB)
#define MOST_OF_ONE  (256 * KiB) /* outer frames are read later, and seldom change */
#define MAX_ATTEMPTS 20

struct copy {
	struct live_thread seen;
	struct registers regs;
	struct region stack;
	bool is_sound;
};

static void drop_stack(struct copy *copy)
{
	free((u8 *)copy->stack.bytes);
	copy->stack = (struct region){};
}

/* In whole chunks, as a dump wants them. @sampled is the stack as it was from sp on, or NULL. */
static void copy_stack(struct live_process *live, struct copy *copy, const struct buffer *sampled)
{
	const struct arch *arch = live->snapshot.host.arch;
	u64 sp = copy->regs.value[arch->sp], start, end, size;
	const struct vma *vma = space__vma_at(&live->snapshot.space, sp);
	u8 *bytes;

	drop_stack(copy);
	if (!vma__allows(vma, MAPPING_WRITE) || (vma->flags & MAPPING_SPECIAL))
		return;
	start = max((sp - arch->red_zone) & -(u64)DUMP_CHUNK, vma->start);
	/* Stacks with no guard between them are one mapping. Each ends at its thread's block. */
	end = vma->end;
	if (copy->seen.thread_pointer > sp)
		end = min(end, round_up(copy->seen.thread_pointer, DUMP_CHUNK));
	size = min(end - start,
		   max(live->stack_limit,
		       sampled ? round_up(sp - start + sampled->size, DUMP_CHUNK) : 0));
	bytes = xzalloc(size);
	copy->stack = (struct region){ start, bytes,
				       max(pread(live->memory, bytes, size, (off_t)start), 0) };
	if (sampled && sampled->size && copy->stack.size == size)
		memcpy(bytes + (sp - start), sampled->data, min(sampled->size, start + size - sp));
}

static void take(struct live_process *live, struct copy *copy, const struct live_thread *seen)
{
	drop_stack(copy);
	*copy = (struct copy){ *seen,
			       registers__of(seen->regs.r, live->snapshot.host.arch->nr_regs) };
	if (!seen->is_on_cpu && seen->entry.state != STATE_EXITING)
		copy_stack(live, copy, NULL);
}

static bool has_stood_still(const struct live_thread *then, const struct live_thread *now)
{
	return !then->is_on_cpu && !now->is_on_cpu && then->nr_switches == now->nr_switches;
}

static void try_again(struct live_process *live, struct copy *copy)
{
	struct buffer now __buffer = {}, sampled __buffer = {};
	u32 tid = copy->seen.local_tid;

	for (int i = 0; i < MAX_ATTEMPTS && !copy->is_sound; i++) {
		const struct live_thread *seen;

		if (probe__read_thread(live->probe, tid, &now) || now.size < sizeof(*seen)) {
			copy->seen.entry.state = STATE_EXITING;
			return;
		}
		seen = (const void *)now.data;
		copy->is_sound = has_stood_still(&copy->seen, seen);
		if (copy->is_sound)
			return;
		take(live, copy, seen);
		/* One that wakes very often is seldom seen on a CPU, and yet never stands still. */
		if ((!seen->is_on_cpu && !i) ||
		    !probe__sample(live->snapshot.host.arch, tid, &copy->regs, &sampled))
			continue;
		copy->seen.entry.state = STATE_RUNNING;
		copy_stack(live, copy, &sampled);
		copy->is_sound = true;
	}
}

static void add_thread(struct snapshot *snapshot, const struct copy *copy)
{
	const struct thread_entry *entry = &copy->seen.entry;
	struct thread *thread =
		vec__push(&snapshot->threads,
			  (struct thread){ entry->tid, entry->ns_tid,
					   .thread_pointer = copy->seen.thread_pointer,
					   entry->exit_futex, .state = entry->state, -1 });

	memcpy(thread->comm, entry->comm, COMM_LEN - 1);
	if (!copy->is_sound || entry->state == STATE_EXITING)
		return;
	thread->regs = copy->regs;
	memory__add(&snapshot->space.memory, copy->stack.address,
		    cursor__of(copy->stack.bytes, copy->stack.size));
}

static int by_tid(const void *a, const void *b)
{
	return compare(((const struct live_thread *)a)->entry.tid,
		       ((const struct live_thread *)b)->entry.tid);
}

void live_process__add_threads(struct live_process *live, const struct buffer *list)
{
	size_t nr = list->size / sizeof(struct live_thread), nr_later;
	struct copy *copies __free = xzalloc(nr * sizeof(*copies));
	struct live_thread *first = (void *)list->data;
	struct buffer later __buffer = {};

	live->stack_limit = round_up(min(ALL_STACKS / nr, MOST_OF_ONE), DUMP_CHUNK);
	qsort(first, nr, sizeof(*first), by_tid);
	for (size_t i = 0; i < nr; i++)
		take(live, &copies[i], &first[i]);
	probe__list_threads(live->probe, live->pid, &later);
	nr_later = later.size / sizeof(*first);
	if (nr_later)
		qsort(later.data, nr_later, sizeof(*first), by_tid);
	for (struct copy *copy = copies; copy < copies + nr; copy++) {
		const struct live_thread *now = nr_later ? bsearch(&copy->seen, later.data,
								   nr_later, sizeof(*now), by_tid) :
							   NULL;

		progress__count("copying thread", copy - copies + 1, nr);
		copy->is_sound = now && has_stood_still(&copy->seen, now);
		try_again(live, copy);
		vec__push(&live->stacks, (u8 *)copy->stack.bytes);
		add_thread(&live->snapshot, copy);
	}
	memory__sort(&live->snapshot.space.memory);
}
