/* SPDX-License-Identifier: GPL-2.0-only */
/* The hot path: every user page fault on the machine comes through here. */
#ifndef SEGVMON_FAULTS_BPF_H
#define SEGVMON_FAULTS_BPF_H

#include "fault-history.bpf.h"

static __always_inline void flush_batch(void *ctx, struct cpu_state *state)
{
	if (state->nr_entries &&
	    push_bulk(ctx, &state->sample, SAMPLE_FAULTS,
		      (u64)state->nr_entries * sizeof(union batch_entry), sizeof(state->batch)))
		count_loss(LOST_FAULT, state->nr_faults);
	state->nr_entries = state->nr_faults = 0;
	state->owner[0] = 0;
}

static __always_inline void add_to_batch(void *ctx, struct cpu_state *state,
					 struct task_struct *task, const struct fault *fault)
{
	u64 ids = (u64)task->tgid << 32 | task->pid;
	union batch_entry *entry;
	u64 comm[2], nr;

	nr = state->nr_entries;
	opaque(nr);
	if (nr > BATCH_ENTRIES - 2)
		return;
	entry = &state->batch[nr];
	copy_comm((char *)comm, task);
	if (state->owner[0] != ids || state->owner[1] != comm[0] || state->owner[2] != comm[1]) {
		state->owner[0] = ids;
		state->owner[1] = comm[0];
		state->owner[2] = comm[1];
		entry->thread.zero = 0;
		entry->thread.pid = task->tgid;
		entry->thread.tid = task->pid;
		copy_comm(entry->thread.comm, task);
		entry++;
		nr++;
	}
	entry->fault = *fault;
	state->nr_entries = ++nr;
	state->nr_faults++;
	if (nr > BATCH_ENTRIES - 2)
		flush_batch(ctx, state);
}

/* No other fault can get in between. flush_faults() can, on a CPU that leaves interrupts on. */
static __always_inline void batch_fault(void *ctx, struct task_struct *task,
					const struct fault *fault)
{
	struct cpu_state *state = cpu_state_get(fault->cpu);

	if (!state)
		return;
	state->is_adding = true;
	barrier();
	add_to_batch(ctx, state, task, fault);
	barrier();
	state->is_adding = false;
	throttle(state);
}

static __always_inline struct fault *keep_fault(u64 *ctx, struct fault_history *history)
{
	u32 seq = history->nr++;
	struct fault *fault = &history->ring.faults[seq % FAULT_RING];

	arch_read_fault(fault, ctx);
	fault->seq = seq;
	fault->cpu = bpf_get_smp_processor_id();
	fault->tai = bpf_ktime_get_tai_ns();
	return fault;
}

/* NULL if @task is no target, or got no storage. */
static __always_inline struct fault_history *begin_at_first_fault(struct task_struct *task)
{
	struct process_state *process = process_get(task);
	struct fault_history *history;
	bool has_waited;

	if (!process)
		return NULL;
	if (config.off_cpu_ns)
		thread_get(task);
	has_waited = threads_can_wait(process);
	history = begin_history(task, faultless_since(task, has_waited), has_waited);
	if (!history) {
		process->flags |= PROCESS_MISSED_FAULTS;
		count_loss(LOST_STORAGE, 1);
	}
	return history;
}

static __always_inline void note_fault(u64 *ctx, struct task_struct *task,
				       struct fault_history *history)
{
	struct fault *fault;

	if (!is_of_interest(task) || !matches_filter(task))
		return;
	history = history ?: begin_at_first_fault(task);
	if (!history) {
		if (config.all_faults && is_target(task))
			count_loss(LOST_FAULT, 1);
		return;
	}
	fault = keep_fault(ctx, history);
	if (config.all_faults)
		batch_fault(ctx, task, fault);
}

/* The usual way reads neither config nor shared, which would add a quarter to its cost. */
SEC(FAULT_HOOK)
int on_page_fault(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct fault_history *history = task->group_leader->bpf_storage ? find_history(task, NULL) :
									  NULL;

	if (__builtin_expect(history && history->takes_all, 1))
		keep_fault(ctx, history);
	else
		note_fault(ctx, task, history);
	return 0;
}

/* Never attached: the recorder runs it on a CPU whose batch is part full. */
SEC("raw_tp")
int flush_faults(void *ctx)
{
	struct cpu_state *state = cpu_state_get(bpf_get_smp_processor_id());

	if (state && !state->is_adding)
		flush_batch(ctx, state);
	return 0;
}

#endif
