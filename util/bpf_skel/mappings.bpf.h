/* SPDX-License-Identifier: GPL-2.0-only */
/* Pushes the mappings of the current process, as evidence. */
#ifndef SEGVMON_MAPPINGS_BPF_H
#define SEGVMON_MAPPINGS_BPF_H

#include "build-id.bpf.h"
#include "memory.bpf.h"

#define ALL_MAPPINGS	512 /* up to this many in a process, each is pushed */
#define WALKED_MAPPINGS 2048 /* and up to this many, each is looked at */
#define MAX_WALK_STEPS	(2 * WALKED_MAPPINGS + 64) /* with a gap after each, and a few retries */
#define MAX_MAPPINGS	1024
#define SCANNED_STACK	(8 * 1024U)
#define NEARBY		(64 * 1024ULL)
#define MAX_IN_USE	40

/* The starts of the mappings that it takes to unwind one stack, in no order. */
struct in_use {
	u64 starts[MAX_IN_USE];
	u64 nr;
};

/* The victim flags that say which mappings will be left out. */
static __always_inline int choose_mappings(void)
{
	u32 nr = read_u32((struct mm_struct *)current_mm(), map_count);

	if (nr > WALKED_MAPPINGS)
		return VICTIM_MAPS_THINNED | VICTIM_MAPS_SKIPPED;
	return nr > ALL_MAPPINGS ? VICTIM_MAPS_THINNED : 0;
}

/* Writes the mapping that @walk has found as out->payload. Returns its size. */
__noinline int write_mapping(struct outbox *out, struct walk *walk, struct path_walk *path)
{
	u32 end = sizeof(out->section) + sizeof(struct mapping);

	if (!out || !walk || !path)
		return 0;
	if (walk_take(walk) && !out->shed) {
		walk->found.mapping.flags |= MAPPING_SAME_PATH;
	} else if (walk->found.file) {
		end = write_path(out, end, path, (u64)user_path((void *)walk->found.file),
				 bpf_get_current_task());
		if (!path->done)
			walk->found.mapping.flags |= MAPPING_PATH_CUT;
	}
	*(struct mapping *)out->payload = walk->found.mapping;
	return (int)(end - sizeof(out->section));
}

/* If a file's code has been replaced by a copy, only the mapping after that tells whose it is. */
static __always_inline bool follows_other_code(const struct walk *walk)
{
	return (walk->previous_flags & MAPPING_EXEC) && walk->found.file &&
	       walk->found.file != walk->previous_file;
}

/* Whether the mapping found is code, near one of the plan's points, or the first above one. */
__noinline int is_worth_having(struct walk *walk, struct plan *plan)
{
	const struct mapping *mapping;

	if (!walk || !plan)
		return false;
	mapping = &walk->found.mapping;
	for (int i = 0; i < MAX_POINTS; i++) {
		u64 point = plan->points[i];

		if (point && point < mapping->end + NEARBY &&
		    (point + NEARBY >= mapping->start || point >= walk->previous_end))
			return true;
	}
	return is_module(mapping) || (mapping->flags & MAPPING_EXE) ||
	       (((mapping->flags & MAPPING_EXEC) || follows_other_code(walk)) &&
		walk->nr_taken < MAX_MAPPINGS / 2);
}

/* Adds the mapping at @address, if it has all of @flags. */
__noinline int note_in_use(struct in_use *used, struct walk *walk, u64 address, u32 flags)
{
	u64 nr;

	if (!used || !walk || address < PIECE_BYTES || address >= USER_ADDR_LIMIT)
		return 0;
	walk_begin(walk, address, USER_ADDR_LIMIT);
	if (walk_step(walk) <= 0 || (walk->found.mapping.flags & flags) != flags)
		return 0;
	for (u32 i = 0; i < MAX_IN_USE; i++) {
		if (used->starts[i] == walk->found.mapping.start)
			return 0;
	}
	nr = used->nr++;
	opaque(nr);
	if (nr < MAX_IN_USE)
		used->starts[nr] = walk->found.mapping.start;
	return 0;
}

struct stack_scan {
	struct in_use *used;
	struct walk *walk;
	const u64 *stack;
};

static long stack_scan_step(u32 i, struct stack_scan *scan)
{
	u64 word;

	if (bpf_probe_read_user(&word, sizeof(word), scan->stack + i))
		return 1;
	note_in_use(scan->used, scan->walk, word & CODE_MASK, MAPPING_EXEC);
	return 0;
}

/* Finds a stack, and the code that @regs or its first @stack_size bytes point into. */
static __always_inline void find_in_use(struct in_use *used, struct walk *walk,
					const struct pt_regs *regs, u32 stack_size)
{
	struct stack_scan scan = { used, walk, (void *)(arch_sp(regs) & -sizeof(u64)) };

	__builtin_memset(used, 0, sizeof(*used));
	note_in_use(used, walk, arch_ip(regs), 0);
	note_in_use(used, walk, arch_sp(regs), 0);
	note_in_use(used, walk, arch_link(regs) & CODE_MASK, MAPPING_EXEC);
	bpf_loop(stack_size / sizeof(u64), stack_scan_step, &scan, 0);
}

/* A function of its own, so that the verifier follows one path through a loop that calls it. */
__noinline u64 lesser(u64 a, u64 b)
{
	return a < b ? a : b;
}

/* From @walk up to the next mapping of @used. The distance to one that is behind wraps. */
__noinline u64 distance_to_in_use(struct walk *walk, struct in_use *used)
{
	u64 nearest = -1ULL;

	if (!walk || !used)
		return nearest;
	for (u32 i = 0; i < MAX_IN_USE; i++)
		nearest = lesser(nearest, used->starts[i] - walk->at);
	return nearest;
}

/* Moves @walk up to the next mapping of @used. Returns as walk_step() does. */
__noinline int walk_to_next_in_use(struct walk *walk, struct in_use *used)
{
	u64 nearest = distance_to_in_use(walk, used);

	if (!walk || walk->at >= walk->end || nearest >= USER_ADDR_LIMIT)
		return -1;
	walk->at += nearest;
	return walk_step(walk);
}

struct in_use_loop {
	void *ctx;
	struct outbox *out;
	struct walk *walk;
	struct path_walk *path;
	struct in_use *used;
};

static long in_use_step(u32 i, struct in_use_loop *loop)
{
	int found = walk_to_next_in_use(loop->walk, loop->used);

	if (found > 0)
		push_evidence(loop->ctx, loop->out, SECTION_MAPPING,
			      write_mapping(loop->out, loop->walk, loop->path));
	return stop_if(found < 0);
}

/* Unlike push_mappings(), this costs the same however many mappings there are. */
static __always_inline void push_mappings_in_use(void *ctx, struct outbox *out, struct walk *walk,
						 struct path_walk *path, struct in_use *used)
{
	struct in_use_loop loop = { ctx, out, walk, path, used };

	walk_begin(walk, PIECE_BYTES, USER_ADDR_LIMIT);
	bpf_loop(2 * MAX_IN_USE, in_use_step, &loop, 0);
}

/* Finds what a crash needs of an address space that is too large to walk, besides its points. */
static __always_inline void find_landmarks(struct in_use *used, struct walk *walk)
{
	struct task_struct *task = bpf_get_current_task_btf();

	find_in_use(used, walk, user_regs(task),
		    config.stack_size < SCANNED_STACK ? config.stack_size : SCANNED_STACK);
	note_in_use(used, walk, arch_thread_pointer(task), 0);
	note_in_use(used, walk, task->mm->start_stack, 0);
	note_in_use(used, walk, task->mm->start_code, 0);
	note_in_use(used, walk, task->mm->start_brk, 0);
	note_in_use(used, walk, read_word((struct mm_struct *)current_mm(), context.vdso), 0);
}

/* How far @walk may skip without missing a mapping near @point, or the first one above it. */
__noinline u64 distance_to_point(struct walk *walk, u64 point)
{
	if (!walk || !point || point >= USER_ADDR_LIMIT)
		return -1ULL;
	if (point > walk->at + NEARBY)
		return point - NEARBY - walk->at;
	if (walk->at < point + NEARBY || !walk->found.mapping.end)
		return 0;
	return walk->found.mapping.start <= point ? 0 : -1ULL;
}

/* Moves @walk up to the next place that matters to @used or @plan, or to its end. */
__noinline int skip_ahead(struct walk *walk, struct in_use *used, struct plan *plan)
{
	u64 nearest;

	if (!walk || !used || !plan || walk->at >= walk->end)
		return 0;
	/* See follows_other_code(). */
	if (walk->at == walk->found.mapping.end && (walk->found.mapping.flags & MAPPING_EXEC))
		return 0;
	nearest = distance_to_in_use(walk, used);
	for (int i = 0; i < MAX_POINTS; i++)
		nearest = lesser(nearest, distance_to_point(walk, plan->points[i]));
	walk->at = nearest < USER_ADDR_LIMIT ? walk->at + nearest : walk->end;
	return 0;
}

struct mapping_loop {
	void *ctx;
	struct outbox *out;
	struct walk *walk;
	struct path_walk *path;
	struct plan *plan;
	struct in_use *used;
	u64 flags;
};

static long mapping_step(u32 i, struct mapping_loop *loop)
{
	int found;

	if (loop->flags & VICTIM_MAPS_SKIPPED)
		skip_ahead(loop->walk, loop->used, loop->plan);
	found = walk_step(loop->walk);
	if (found < 0)
		return 1;
	if (!found ||
	    (loop->flags == VICTIM_MAPS_THINNED && !is_worth_having(loop->walk, loop->plan)))
		return 0;
	if (loop->walk->nr_taken >= MAX_MAPPINGS) {
		loop->out->shed++;
		return 1;
	}
	push_evidence(loop->ctx, loop->out, SECTION_MAPPING,
		      write_mapping(loop->out, loop->walk, loop->path));
	if (!loop->out->shed && write_build_id(loop->out, loop->walk))
		push_evidence(loop->ctx, loop->out, SECTION_BUILD_ID, sizeof(struct seen_build_id));
	return 0;
}

/* Pushes the mappings that choose_mappings() chose. Returns whether none of them is missing. */
static __always_inline bool push_mappings(struct mapping_loop *loop)
{
	loop->flags &= VICTIM_MAPS_THINNED | VICTIM_MAPS_SKIPPED;
	walk_begin(loop->walk, 1, USER_ADDR_LIMIT); /* above the unused slots of in_use */
	bpf_loop(MAX_WALK_STEPS, mapping_step, loop, 0);
	return loop->walk->at >= loop->walk->end && !loop->out->shed;
}

#endif
