/* SPDX-License-Identifier: GPL-2.0-only */
/* The last branch record, as it is when a thread raises a signal in itself. */
#ifndef SEGVMON_BRANCHES_BPF_H
#define SEGVMON_BRANCHES_BPF_H

#include "tasks.bpf.h"

struct branch_stack {
	u32 size;
	u32 wiped; /* the LBR was on, and empty */
	struct branch entries[MAX_BRANCHES];
};

struct branch_state {
	struct branch_stack pending; /* between generate and deliver */
	struct branch_stack slots[MAX_OPEN];
};

DEFINE_STORAGE(branch_states, struct branch_state);

static __always_inline void forget_branches(struct branch_stack *stack)
{
	stack->size = stack->wiped = 0;
}

/*
 * Here, because a context switch before the delivery would wipe them. A program of its own,
 * loaded only where there is an LBR, since not every kernel can resolve what counts them.
 */
SEC("tp_btf/signal_generate")
int snapshot_branches(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf(), *victim = (void *)ctx[2];
	struct branch_state *state;
	long size, nr;
	u64 valid;

	if (!shared.enabled || victim != task || !is_watched((int)ctx[0]) || !is_target(task))
		return 0;
	state = storage_create(&branch_states, task);
	if (!state)
		return 0;
	size = bpf_get_branch_snapshot(state->pending.entries, sizeof(state->pending.entries), 0);
	forget_branches(&state->pending);
	/*
	 * The helper copies the driver's whole buffer. Beyond the entries that were just read, and
	 * all over if the LBR is off, that has an earlier snapshot, perhaps of another process.
	 */
	nr = arch_count_branches();
	if (size <= 0 || nr < 0)
		return 0;
	valid = nr * sizeof(struct branch);
	state->pending.size = valid < (u64)size ? valid : size;
	state->pending.wiped = !valid;
	return 0;
}

/* Moves the snapshot to the context of the handler that the signal goes to. */
static __always_inline void keep_branches(struct task_struct *task, u64 slot)
{
	struct branch_state *state = storage_find(&branch_states, task);

	if (!state)
		return;
	bpf_probe_read_kernel(&state->slots[slot], sizeof(state->pending), &state->pending);
	forget_branches(&state->pending);
}

#endif
