/* SPDX-License-Identifier: GPL-2.0-only */
/* Pushes the bulky evidence about the current task: memory, mappings, past changes. */
#ifndef SEGVMON_EVIDENCE_BPF_H
#define SEGVMON_EVIDENCE_BPF_H

#include "changes.bpf.h"

/* An unreadable page costs a kernel fault, with interrupts off. */
#define MAX_PAGE_TRIES 4096
/* The default vm.max_map_count, with a gap after each. */
#define MAX_WALK_STEPS (2 * 65536 + 16)
#define ALL_MAPPINGS   512 /* up to this many in a process, each is pushed */
#define MAX_MAPPINGS   4096
#define NEARBY	       (64 * 1024ULL)
#define STACK_SEARCH   16

static __always_inline void begin_evidence(struct scratch *s, enum scope scope, bool bulk)
{
	s->section.scope = scope;
	s->bulk = bulk;
	s->shed = s->nr_ranges = s->range = 0;
	s->walk.flags = 0;
	__builtin_memset(s->walk.points, 0, sizeof(s->walk.points));
}

/* Asks for a copy of up to @budget bytes between @start and @end. */
__noinline int plan_range(struct scratch *s, u64 start, u64 end, u64 budget)
{
	u64 nr;

	if (!s || start >= end || start < PAGE_BYTES || end > USER_ADDR_LIMIT)
		return 0;
	nr = s->nr_ranges;
	opaque(nr);
	if (nr >= MAX_RANGES)
		return 0;
	s->ranges[nr] = (struct range){ start, end, budget };
	s->nr_ranges = nr + 1;
	return 0;
}

/*
 * Asks for the stack above @sp. After an overflow @sp is in a gap or a guard, and
 * the stack is the first writable mapping above it.
 */
__noinline int plan_stack(struct scratch *s, u64 sp, u64 below, u64 budget)
{
	u64 start = sp - below;

	if (!s)
		return 0;
	s->walk.at = sp;
	s->walk.end = USER_ADDR_LIMIT;
	for (int i = 0; i < STACK_SEARCH; i++) {
		int found = walk_step(s);

		if (found < 0)
			return 0;
		if (found && (s->mapping.flags & MAPPING_WRITE))
			return plan_range(s, start > s->mapping.start ? start : s->mapping.start,
					  s->mapping.end, budget + below);
	}
	return plan_range(s, start, sp + budget, budget + below);
}

/* Asks for @size bytes at @start, unless the beginning of an earlier range has them. */
__noinline int plan_window(struct scratch *s, u64 start, u64 size)
{
	if (!s)
		return 0;
	for (u32 i = 0; i < MAX_RANGES && i < s->nr_ranges; i++) {
		const struct range *range = &s->ranges[i];

		if (start >= range->start && start < range->end &&
		    start + size / 2 <= range->start + range->budget)
			return 0;
	}
	return plan_range(s, start, start + size, size);
}

/* Copies the next piece of the plan. Returns its size, 0 if unreadable, -1 at the end. */
__noinline int copy_next_piece(struct scratch *s)
{
	struct range *range;
	u64 nr, at, size;

	if (!s)
		return -1;
	nr = s->range;
	opaque(nr);
	if (nr >= MAX_RANGES || nr >= s->nr_ranges)
		return -1;
	range = &s->ranges[nr];
	at = range->start;
	if (at >= range->end || !range->budget) {
		s->range++;
		return 0;
	}
	size = PAGE_BYTES - at % PAGE_BYTES;
	size = size < range->end - at ? size : range->end - at;
	size = size < range->budget ? size : range->budget;
	range->start += size;
	opaque(size);
	if (size > PAGE_BYTES ||
	    bpf_probe_read_user(s->payload + sizeof(struct memory), size, (void *)at))
		return 0;
	range->budget -= size;
	((struct memory *)s->payload)->address = at;
	return (int)size;
}

static long memory_step(u32 i, struct loop *loop)
{
	int size = copy_next_piece(loop->s);

	if (size > 0)
		push_evidence(loop->ctx, loop->s, SECTION_MEMORY, sizeof(struct memory) + size);
	return size < 0 ? 1 : 0;
}

static __always_inline void push_planned_memory(void *ctx, struct scratch *s)
{
	struct loop loop = { ctx, s };

	if (config.stack_size)
		bpf_loop(MAX_PAGE_TRIES + config.stack_size / PAGE_BYTES * 4, memory_step, &loop,
			 0);
}

/* Whether the mapping is near one of walk.points, or the first above one. */
__noinline int is_near_point(struct scratch *s)
{
	if (!s)
		return false;
	for (int i = 0; i < MAX_POINTS; i++) {
		u64 point = s->walk.points[i];

		if (point && point < s->mapping.end + NEARBY &&
		    (point + NEARBY >= s->mapping.start || point >= s->walk.previous_end))
			return true;
	}
	return false;
}

/* Writes the next mapping worth having as a section. Returns its size, 0, or -1 at the end. */
__noinline int write_next_mapping(struct scratch *s)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	int found = walk_step(s);
	u32 end = sizeof(s->section) + sizeof(s->mapping);
	bool wanted;

	if (!s || found <= 0)
		return found;
	wanted = !(s->walk.flags & VICTIM_MAPS_THINNED) || is_near_point(s) ||
		 is_module(&s->mapping) ||
		 ((s->mapping.flags & MAPPING_EXEC) && s->walk.nr_pushed < MAX_MAPPINGS / 2);
	s->walk.previous_end = s->mapping.end;
	if (!wanted)
		return 0;
	if (s->walk.nr_pushed++ >= MAX_MAPPINGS) {
		s->shed++;
		return -1;
	}
	describe_vma(s, current_mm());
	if (s->file && s->file == s->walk.last_file && !s->shed)
		s->mapping.flags |= MAPPING_SAME_PATH;
	else if (s->file)
		end = write_path(s, (u64)BPF_CORE_READ(task, fs), end);
	s->walk.last_file = s->file;
	*(struct mapping *)s->payload = s->mapping;
	return (int)(end - sizeof(s->section));
}

static long mapping_step(u32 i, struct loop *loop)
{
	int size = write_next_mapping(loop->s);

	if (size > 0)
		push_evidence(loop->ctx, loop->s, SECTION_MAPPING, size);
	return size < 0 ? 1 : 0;
}

/* Pushes the mappings: all of them, or if @thin or there are many, code and what is near. */
static __always_inline void push_mappings(void *ctx, struct scratch *s, bool thin)
{
	struct mm_struct *mm = (void *)current_mm();
	struct loop loop = { ctx, s };

	s->walk.at = s->walk.last_file = s->walk.previous_end = 0;
	s->walk.end = USER_ADDR_LIMIT;
	s->walk.nr_pushed = 0;
	if (thin || BPF_CORE_READ(mm, map_count) > ALL_MAPPINGS)
		s->walk.flags |= VICTIM_MAPS_THINNED;
	bpf_loop(MAX_WALK_STEPS, mapping_step, &loop, 0);
	if (s->walk.at >= s->walk.end && !s->shed)
		s->walk.flags |= VICTIM_MAPS_WALKED;
}

/* Part 0 of a process's history is its ring, and the others its stacks. Returns the size. */
__noinline int write_history_part(struct scratch *s, u32 part)
{
	struct task_struct *leader = bpf_get_current_task_btf()->group_leader;
	struct call_stack *stack;
	struct change_ring *ring;
	u64 size;

	if (!s)
		return 0;
	if (s->section.scope == SCOPE_PARENT)
		leader = leader->real_parent->group_leader;
	ring = storage_find(&change_rings, leader);
	if (!ring || part > ring->nr)
		return 0;
	if (!part) {
		size = (ring->nr < CHANGE_RING ? ring->nr : CHANGE_RING) * sizeof(struct change);
		opaque(size);
		if (size > sizeof(s->payload))
			return 0;
		bpf_probe_read_kernel(s->payload, size, ring->changes);
		return (int)size;
	}
	stack = stack_slot(leader, part - 1, 0);
	if (!stack)
		return 0;
	bpf_probe_read_kernel(s->payload, sizeof(*stack), stack);
	return (int)(offsetof(struct call_stack, bytes) + stack->size);
}

static long history_step(u32 i, struct loop *loop)
{
	u32 part = i % (1 + NR_STACKS);
	int size;

	loop->s->section.scope = i > NR_STACKS ? SCOPE_PARENT : SCOPE_VICTIM;
	size = write_history_part(loop->s, part);
	if (size > 0)
		push_evidence(loop->ctx, loop->s, part ? SECTION_CALL_STACK : SECTION_CHANGES,
			      size);
	return 0;
}

/* A forked child starts with its parent's address space, and so with its parent's past. */
static __always_inline void push_history(void *ctx, struct scratch *s, bool with_parent)
{
	struct loop loop = { ctx, s };

	bpf_loop((with_parent ? 2 : 1) * (1 + NR_STACKS), history_step, &loop, 0);
	s->section.scope = SCOPE_VICTIM;
}

static long cgroup_step(u32 i, struct loop *loop)
{
	struct kernfs_node *node = (void *)loop->s->path.dentry, *parent;
	struct kernfs_node___6_15 *renamed = (void *)node;

	if (bpf_core_field_exists(renamed->__parent))
		parent = BPF_CORE_READ(renamed, __parent);
	else
		parent = BPF_CORE_READ(node, parent);
	loop->s->path.dentry = (u64)parent;
	return parent ? append_name(loop->s, BPF_CORE_READ(node, name)) : 1;
}

__noinline int write_cgroup(struct scratch *s)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct loop loop = { .s = s };

	if (!s)
		return 0;
	s->path.dentry = (u64)BPF_CORE_READ(task, cgroups, dfl_cgrp, kn);
	s->path.end = sizeof(s->section);
	bpf_loop(MAX_CGROUP_DEPTH, cgroup_step, &loop, 0);
	return (int)(s->path.end - sizeof(s->section));
}

#endif
