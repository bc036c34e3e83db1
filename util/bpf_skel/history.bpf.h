/* SPDX-License-Identifier: GPL-2.0-only */
/* A process's last map changes, and the stacks of the very last: kept, and pushed with a crash. */
#ifndef SEGVMON_HISTORY_BPF_H
#define SEGVMON_HISTORY_BPF_H

#include "tasks.bpf.h"

#define STACKS_PER_GROUP 3
#define NR_STACK_GROUPS	 3
#define NR_STACKS	 (STACKS_PER_GROUP * NR_STACK_GROUPS)

struct change_ring {
	u32 nr, nr_stacks;
	u64 second_start;
	u64 nr_fork_marks; /* the calls of MADV_DONTFORK and MADV_DOFORK since then */
	struct change changes[CHANGE_RING];
};

/*
 * As many stacks as one storage can hold. Storage starts 8 bytes into a cache line,
 * which puts each copy at the start of one.
 */
struct stack_group {
	struct {
		struct call_stack stack;
		u64 padding;
	} slots[STACKS_PER_GROUP];
};

/* All on the group leader, and written under the mmap lock. */
DEFINE_STORAGE(change_rings, struct change_ring);
DEFINE_STORAGE(stack_group0, struct stack_group);
DEFINE_STORAGE(stack_group1, struct stack_group);
DEFINE_STORAGE(stack_group2, struct stack_group);

/* The place for stack number @nr. */
static __always_inline struct call_stack *stack_slot(struct task_struct *leader, u32 nr, u64 flags)
{
	u64 slot = nr % STACKS_PER_GROUP, group_nr = nr % NR_STACKS / STACKS_PER_GROUP;
	struct stack_group *group;

	if (group_nr == 0)
		group = bpf_task_storage_get(&stack_group0, leader, NULL, flags);
	else if (group_nr == 1)
		group = bpf_task_storage_get(&stack_group1, leader, NULL, flags);
	else
		group = bpf_task_storage_get(&stack_group2, leader, NULL, flags);
	opaque(slot);
	if (!group || slot >= STACKS_PER_GROUP)
		return NULL;
	opaque(slot);
	return &group->slots[slot].stack;
}

static __always_inline bool copy_call_stack(struct call_stack *stack, u64 sp, u64 size)
{
	/* What outlives the call may be spilled before its test, and 6.1 then loses the bound. */
	u64 tested = size;

	opaque(tested);
	if (tested > CALL_STACK_SIZE || bpf_probe_read_user(stack->bytes, tested, (void *)sp))
		return false;
	stack->size = size;
	return true;
}

static __always_inline void save_call_stack(struct call_stack *stack, struct task_struct *task,
					    const struct pt_regs *regs, u64 tai)
{
	u64 sp = arch_sp(regs) & -CALL_STACK_ALIGN, size = (task->mm->start_stack - sp) & -8;

	stack->tai = tai;
	stack->size = 0;
	stack->pid = task->tgid;
	arch_copy_regs(&stack->regs, regs);
	if (!config.stack_size)
		return;
	/* The first stack has no frames above its start. */
	if (size > CALL_STACK_SIZE)
		size = CALL_STACK_SIZE;
	/* The next page may be past the top of the stack, or not resident. */
	if (!copy_call_stack(stack, sp, size))
		copy_call_stack(stack, sp, -sp & (PIECE_BYTES - 1));
}

static __always_inline void remember_change(struct task_struct *task, const struct pt_regs *regs,
					    struct change_ring *ring, const struct change *change,
					    bool with_stack)
{
	struct task_struct *leader = task->group_leader;
	struct process_state *process;
	struct call_stack *stack;
	u32 nr;

	ring = ring ?: storage_create(&change_rings, leader);
	if (!ring) {
		process = storage_find(&processes, leader);
		if (process)
			process->flags |= PROCESS_NO_CHANGES;
		count_loss(LOST_STORAGE, 1);
		return;
	}
	nr = ring->nr;
	ring->changes[nr % CHANGE_RING] = *change;
	ring->nr = nr + 1;
	if (!with_stack)
		return;
	stack = stack_slot(leader, ring->nr_stacks++, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (stack)
		save_call_stack(stack, task, regs, change->tai);
}

/* Part 0 of a process's history is its ring, and the others its stacks. Returns the size. */
__noinline int write_history_part(struct outbox *out, u32 scope, u32 part)
{
	struct task_struct *leader = bpf_get_current_task_btf()->group_leader;
	struct call_stack *stack;
	struct change_ring *ring;
	u64 size;

	if (!out)
		return 0;
	if (scope == SCOPE_PARENT)
		leader = leader->real_parent->group_leader;
	ring = storage_find(&change_rings, leader);
	if (!ring || !ring->nr || part > ring->nr_stacks)
		return 0;
	if (!part) {
		size = (ring->nr < CHANGE_RING ? ring->nr : CHANGE_RING) * sizeof(struct change);
		opaque(size);
		if (size > sizeof(out->payload))
			return 0;
		bpf_probe_read_kernel(out->payload, size, ring->changes);
		return (int)size;
	}
	stack = stack_slot(leader, part - 1, 0);
	if (!stack)
		return 0;
	bpf_probe_read_kernel(out->payload, sizeof(*stack), stack);
	return (int)(offsetof(struct call_stack, bytes) + stack->size);
}

struct history_loop {
	void *ctx;
	struct outbox *out;
};

static long history_step(u32 i, struct history_loop *loop)
{
	u32 part = i % (1 + NR_STACKS), scope = i > NR_STACKS ? SCOPE_PARENT : SCOPE_VICTIM;
	int size = write_history_part(loop->out, scope, part);

	loop->out->section.scope = scope;
	if (size > 0)
		push_evidence(loop->ctx, loop->out, part ? SECTION_CALL_STACK : SECTION_CHANGES,
			      size);
	return 0;
}

/* A forked child starts with its parent's address space, and so with its parent's past. */
static __always_inline void push_history(void *ctx, struct outbox *out, bool with_parent)
{
	struct history_loop loop = { ctx, out };

	bpf_loop((with_parent ? 2 : 1) * (1 + NR_STACKS), history_step, &loop, 0);
}

#endif
