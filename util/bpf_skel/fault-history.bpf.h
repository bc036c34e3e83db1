/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where each thread's last page faults are kept. That is one slot of a table, unless a living
 * thread has it; then it is task storage. A slot takes no helper call to find, and no allocation.
 */
#ifndef SEGVMON_BPF_SKEL_FAULT_HISTORY_BPF_H
#define SEGVMON_BPF_SKEL_FAULT_HISTORY_BPF_H

#include "tasks.bpf.h"

#define SLOT_BITS 10

struct fault_ring {
	struct fault faults[FAULT_RING];
};

struct fault_history {
	u64 since;
	u32 nr;
	u8 is_young; /* it goes back to the thread's start or exec */
	u8 takes_all; /* every fault goes here and nowhere else, with no filter to ask */
	struct fault_ring ring;
};

struct fault_slot {
	u64 identity;
	u64 task; /* the address of its last owner, which may be long gone */
	struct fault_history history;
} __attribute__((aligned(64)));

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << SLOT_BITS);
	__type(key, u32);
	__type(value, struct fault_slot);
} fault_slots SEC(".maps");

DEFINE_STORAGE(fault_histories, struct fault_history);

/* The kernel soon reuses a thread's stack, so short-lived threads share a few warm slots. */
static __always_inline u32 slot_for_stack(u32 kernel_stack)
{
	/* Some verifiers take it for a pointer, until it has been through a 32-bit move. */
	asm volatile("%0 = %0" : "+w"(kernel_stack));
	return kernel_stack * GOLDEN_RATIO >> (64 - SLOT_BITS);
}

static __always_inline struct fault_slot *fault_slot_of(struct task_struct *task)
{
	return bpf_map_lookup_elem(&fault_slots, &(u32){ slot_for_stack((u64)task->stack) });
}

static __always_inline struct fault_history *find_history_by(struct task_struct *task, u64 identity)
{
	struct fault_slot *slot = fault_slot_of(task);

	if (__builtin_expect(slot && slot->identity == identity, 1))
		return &slot->history;
	return storage_find(&fault_histories, task);
}

/* NULL if it has had no fault, or got no storage. @thread is its state, if it has one. */
static __always_inline struct fault_history *find_history(struct task_struct *task,
							  const struct thread_state *thread)
{
	return find_history_by(task, thread ? thread->identity : identity_of(task));
}

/* No hook gives a slot back. Its owner's memory may hold anything by now, and is only read. */
__noinline int take_slot(struct fault_slot *slot, u64 task_address, u64 identity)
{
	struct task_struct *task = (void *)task_address, *owner;

	if (!slot)
		return false;
	owner = (void *)READ_ONCE(slot->task);
	if (owner && owner != task && !read_u32(owner, exit_state) &&
	    slot_for_stack(read_word(owner, stack)) == slot_for_stack(read_word(task, stack)))
		return false;
	if (__sync_val_compare_and_swap(&slot->task, (u64)owner, task_address) != (u64)owner)
		return false;
	slot->identity = identity;
	return true;
}

/* Gives @task an empty history, in place of any that it has. NULL if there is no room. */
static __always_inline struct fault_history *begin_history(struct task_struct *task, u64 since,
							   bool is_young)
{
	struct fault_slot *slot = fault_slot_of(task);
	struct fault_history *history;

	if (slot && take_slot(slot, address_of(task), identity_of(task)))
		history = &slot->history;
	else
		history = storage_create(&fault_histories, task);
	if (!history)
		return NULL;
	history->since = since;
	history->nr = 0;
	history->is_young = is_young;
	history->takes_all = !has_filter() && !config.all_faults;
	return history;
}

/*
 * Whether a new thread can do without a history until its first fault, which many never have.
 * Having none must then prove that it has had no fault.
 */
static __always_inline bool threads_can_wait(const struct process_state *process)
{
	return !has_filter() && !config.off_cpu_ns &&
	       (process->flags & (PROCESS_YOUNG | PROCESS_MISSED_FAULTS)) == PROCESS_YOUNG;
}

/* Since when a thread that has no history is known to have had no fault. */
static __always_inline u64 faultless_since(struct task_struct *task, bool has_waited)
{
	u64 now = bpf_ktime_get_tai_ns();

	return has_waited ? now - (bpf_ktime_get_ns() - task->start_time) : now;
}

#endif
