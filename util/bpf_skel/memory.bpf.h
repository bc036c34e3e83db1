/* SPDX-License-Identifier: GPL-2.0-only */
/* Plans which of the current task's memory to copy, and pushes it. */
#ifndef SEGVMON_MEMORY_BPF_H
#define SEGVMON_MEMORY_BPF_H

#include "vma.bpf.h"

#define MAX_RANGES   32
#define MAX_POINTS   8
#define STACK_SEARCH 16
#define STACK_SPLITS 8
#define NULL_PAGES   16

struct range {
	u64 start, end;
	u64 budget; /* bytes to copy; unreadable pages are free */
};

/* What is worth having of an address space. */
struct plan {
	struct range ranges[MAX_RANGES];
	u32 nr_ranges, next;
	u64 operands; /* the first of the ranges that registers point to */
	u64 deep; /* the range of the stack on which the trouble began */
	u64 points[MAX_POINTS]; /* the mappings around these matter; 0 is none */
	struct lookup lookup;
};

/* Whether @word may point to a struct in the target. */
static __always_inline bool is_user_pointer(u64 word)
{
	return word % sizeof(u64) == 0 &&
	       word - NULL_PAGES * PIECE_BYTES < USER_ADDR_LIMIT - NULL_PAGES * PIECE_BYTES;
}

static __always_inline void plan_begin(struct plan *plan)
{
	plan->nr_ranges = plan->next = 0;
	plan->operands = MAX_RANGES;
	__builtin_memset(plan->points, 0, sizeof(plan->points));
}

/* Asks for a copy of up to @budget bytes between @start and @end. */
__noinline int plan_range(struct plan *plan, u64 start, u64 end, u64 budget)
{
	u64 nr;

	if (!plan || start >= end || start < PIECE_BYTES || end > USER_ADDR_LIMIT)
		return 0;
	nr = plan->nr_ranges;
	opaque(nr);
	if (nr >= MAX_RANGES)
		return 0;
	plan->ranges[nr] = (struct range){ start, end, budget };
	plan->nr_ranges = nr + 1;
	return 0;
}

static __always_inline int plan_bytes(struct plan *plan, u64 start, u64 size)
{
	return plan_range(plan, start, start + size, size);
}

/*
 * Where the stack that @walk has found ends. To lock or mark a buffer on it splits its mapping,
 * and the parts keep one anon_vma.
 */
__noinline u64 end_of_stack(struct walk *walk)
{
	struct vm_area_struct *vma;
	u64 pages;

	if (!walk)
		return 0;
	pages = read_word((struct vm_area_struct *)walk->found.vma, anon_vma);
	walk->at = walk->found.mapping.end;
	for (int i = 0; pages && i < STACK_SPLITS; i++) {
		if (find_vma(&walk->lookup, current_mm(), walk->at) || !walk->lookup.vma)
			break;
		vma = (void *)walk->lookup.vma;
		if (read_word(vma, anon_vma) != pages ||
		    !(read_word(vma, vm_flags) & MAPPING_WRITE))
			break;
		walk->at = read_word(vma, vm_end);
	}
	return walk->at;
}

/*
 * Asks for the stack above @sp. After an overflow @sp is in a gap or a guard, and
 * the stack is the first writable mapping above it.
 */
__noinline int plan_stack(struct plan *plan, struct walk *walk, u64 sp, u64 below, u64 budget)
{
	const struct mapping *mapping;
	u64 start = sp - below;

	if (!walk)
		return 0;
	mapping = &walk->found.mapping;
	walk_begin(walk, sp, USER_ADDR_LIMIT);
	for (int i = 0; i < STACK_SEARCH; i++) {
		int found = walk_step(walk);

		if (found < 0)
			return 0;
		if (found && (mapping->flags & MAPPING_WRITE))
			goto mapped;
	}
	return plan_range(plan, start, sp + budget, budget + below);
mapped:
	return plan_range(plan, start > mapping->start ? start : mapping->start, end_of_stack(walk),
			  budget + below);
}

/* Asks for @size bytes at @start, unless the beginning of an earlier range has them. */
__noinline int plan_window(struct plan *plan, u64 start, u64 size)
{
	if (!plan)
		return 0;
	for (u32 i = 0; i < MAX_RANGES; i++) {
		const struct range *range = &plan->ranges[i];

		if (i >= READ_ONCE(plan->nr_ranges))
			break;
		if (start >= range->start && start < range->end &&
		    start + size / 2 <= range->start + range->budget)
			return 0;
	}
	return plan_range(plan, start, start + size, size);
}

/* Moves @range past the environment, if it is in it. Returns how far it may be copied in one go. */
static __always_inline u64 avoid_environment(struct range *range)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;
	u64 start = mm->env_start, end = mm->env_end;

	if (range->start >= start && range->start < end)
		range->start = end;
	return range->start < start && start < range->end ? start : range->end;
}

/* Heads the piece at @address. False if it may not be read, or is an operand to withhold. */
__noinline int begin_piece(struct outbox *out, struct plan *plan, u64 address)
{
	struct memory_head *memory;
	u64 flags = 0;

	if (!out || !plan)
		return false;
	memory = (void *)out->payload;
	memory->address = address;
	if (!descend_to_vma(&plan->lookup, current_mm(), address) && plan->lookup.vma)
		flags = read_word((struct vm_area_struct *)plan->lookup.vma, vm_flags);
	memory->is_undumpable = flags & VM_DONTDUMP;
	/* The recorder picks the links out of a stack. */
	return !is_hands_off(plan->next < plan->operands ? flags & ~VM_DONTDUMP : flags);
}

/* Copies the next piece of the plan. Returns its size, 0 if unreadable, -1 at the end. */
__noinline int copy_next_piece(struct outbox *out, struct plan *plan)
{
	struct range *range;
	u64 nr, at, end, size;

	if (!out || !plan)
		return -1;
	nr = plan->next;
	opaque(nr);
	if (nr >= MAX_RANGES || nr >= plan->nr_ranges)
		return -1;
	range = &plan->ranges[nr];
	end = avoid_environment(range);
	at = range->start;
	if (at >= end || !range->budget) {
		plan->next++;
		return 0;
	}
	size = PIECE_BYTES - at % PIECE_BYTES;
	size = size < end - at ? size : end - at;
	size = size < range->budget ? size : range->budget;
	range->start += size;
	if (!begin_piece(out, plan, at))
		return 0;
	opaque(size);
	if (size > PIECE_BYTES ||
	    bpf_probe_read_user(out->payload + sizeof(struct memory_head), size, (void *)at))
		return 0;
	range->budget -= size;
	return (int)size;
}

/* Once the plan has been copied, gives what is left of its deep range. */
__noinline int take_rest_of_stack(struct plan *plan, struct range *rest)
{
	u64 nr;

	if (!plan || !rest)
		return 0;
	nr = plan->deep;
	opaque(nr);
	*rest = (struct range){};
	if (nr < MAX_RANGES && nr < plan->nr_ranges && !plan->ranges[nr].budget)
		*rest = plan->ranges[nr];
	return 0;
}

struct memory_loop {
	void *ctx;
	struct outbox *out;
	struct plan *plan;
};

static long memory_step(u32 i, struct memory_loop *loop)
{
	int size = copy_next_piece(loop->out, loop->plan);

	if (size > 0)
		push_evidence(loop->ctx, loop->out,
			      loop->plan->next < loop->plan->operands ? SECTION_MEMORY :
									SECTION_OPERAND,
			      sizeof(struct memory_head) + size);
	return stop_if(size < 0);
}

/* Tries at most @max_pages: one that is unreadable costs a kernel fault, with interrupts off. */
static __always_inline void push_planned_memory(void *ctx, struct outbox *out, struct plan *plan,
						u32 max_pages)
{
	struct memory_loop loop = { ctx, out, plan };

	if (config.stack_size)
		bpf_loop(max_pages, memory_step, &loop, 0);
}

#endif
