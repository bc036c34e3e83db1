/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes the dying thread. The evidence goes first, piece by piece; then one
 * sample, in a ring of its own, gives the victim and its signals and ends the crash.
 */
#ifndef SEGVMON_CRASH_BPF_H
#define SEGVMON_CRASH_BPF_H

#include "crawl.bpf.h"
#include "context.bpf.h"
#include "dumpable.bpf.h"
#include "history.bpf.h"
#include "stack-top.bpf.h"
#include "rlimits.bpf.h"

#define MAX_UNREADABLE_PAGES 4096

#define SIGNAL_BYTES                                                                       \
	(4 * sizeof(struct section) + sizeof(struct context) + sizeof(struct futex_wait) + \
	 sizeof(struct branch_stack))

struct crash_sample {
	struct signal death; /* filled in by the caller, and not sent from here */
	u32 end; /* of sections[] */
	u32 aborted;
	u32 flags; /* the victim's, until that has been described */
	u32 with_parent; /* whose history goes with it */
	u64 abort_sp; /* of the first abort */
	struct futex_wait wait;
	struct go_search go_search;
	struct sample sample;
	struct section first;
	struct victim victim;
	u8 sections[(MAX_OPEN + 3) * SIGNAL_BYTES];
};

/* Each goes with the scratch of the same number, and is claimed with it. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SCRATCH_LOCK + 1);
	__type(key, u32);
	__type(value, struct crash_sample);
} crash_samples SEC(".maps");

static __always_inline enum symptom symptom_of(u32 flags)
{
	return flags >> VICTIM_SYMPTOM_SHIFT;
}

static __always_inline bool may_be_hang(u32 flags)
{
	return symptom__is_of_hang(symptom_of(flags));
}

/* Describes a delivery to the current thread, but for its faults; @at has its time and number. */
static __always_inline void describe_signal(struct signal *signal, struct task_struct *task,
					    const struct pt_regs *regs,
					    const struct thread_state *thread,
					    const struct prior_signal *at,
					    const struct siginfo_head *info)
{
	signal->tai = at->tai;
	signal->signo = (s32)at->signo;
	signal->flags = at->flags;
	signal->code = info->code;
	signal->info[0] = info->fields[0];
	signal->info[1] = info->fields[1];
	signal->cpu = bpf_get_smp_processor_id();
	signal->altstack = task->sas_ss_sp;
	signal->altstack_size = task->sas_ss_size;
	arch_read_trap(signal, task);
	arch_copy_regs(&signal->regs, regs);
	arch_recall_syscall(&signal->regs);
	signal->prior = thread ? thread->prior : (struct prior_signal){};
	if (info->code <= 0) {
		signal->send_call = thread && thread->raised == at->signo ? thread->raise_call :
									    CALL_NONE;
	} else {
		/* A thread can queue itself any si_code, but gets it on its way out of the call. */
		enum call call =
			classify_call(&(struct syscall){ .nr = (long)signal->regs.r[REG_SYSCALL] });

		signal->send_call = call_queues_siginfo(call) && at->signo != SIGSYS ? call :
										       CALL_NONE;
	}
	if (signal->send_call)
		signal->flags |= SIGNAL_FROM_SELF;
}

static __always_inline void add_section(struct crash_sample *crash, u16 type, const void *data,
					u64 size, const u64 max)
{
	u64 end = crash->end;

	opaque(end);
	opaque(size);
	if (!size || size > max || end > sizeof(crash->sections) - SIGNAL_BYTES)
		return;
	*(struct section *)(crash->sections + end) = (struct section){ .type = type, .size = size };
	bpf_probe_read_kernel(crash->sections + end + sizeof(struct section), size, data);
	crash->end = end + sizeof(struct section) + size;
}

__noinline int add_signal(struct crash_sample *crash, struct plan *plan, struct signal *signal,
			  struct fault_ring *ring, struct branch_stack *branches)
{
	u64 nr;

	if (!crash || !signal)
		return 0;
	if ((signal->signo == SIGABRT || arch_is_halt(signal)) && config.stack_size) {
		if (!crash->aborted)
			crash->abort_sp = signal->regs.r[REG_SP];
		crash->aborted = 1;
		plan_abort_message(plan, ring, signal->nr_faults);
	}
	if (branches && branches->wiped)
		signal->flags |= SIGNAL_BRANCHES_WIPED;
	add_section(crash, SECTION_SIGNAL, signal, sizeof(*signal), sizeof(*signal));
	describe_wait(&crash->wait, &signal->regs);
	add_section(crash, SECTION_WAIT, &crash->wait, sizeof(crash->wait), sizeof(crash->wait));
	nr = signal->nr_faults < FAULT_RING ? signal->nr_faults : FAULT_RING;
	if (ring)
		add_section(crash, SECTION_FAULTS, ring, nr * sizeof(struct fault), sizeof(*ring));
	if (branches)
		add_section(crash, SECTION_BRANCHES, branches->entries, branches->size,
			    sizeof(branches->entries));
	return 0;
}

/* Adds the signal of the open context at @level, if there is one. */
__noinline int add_context(struct crash_sample *crash, struct plan *plan, struct walk *walk,
			   u32 level)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	struct branch_state *branches = storage_find(&branch_states, task);
	struct context *context;
	u64 slot;

	if (!state || level >= state->depth)
		return 0;
	slot = slot_of(state, level);
	context = &state->slots[slot];
	plan_signal(plan, walk, &context->signal, level);
	return add_signal(crash, plan, &context->signal, &context->ring,
			  branches ? &branches->slots[slot] : NULL);
}

__noinline int plan_context_operands(struct plan *plan, struct walk *walk, u32 level)
{
	struct handler_state *state = storage_find(&handlers, bpf_get_current_task_btf());

	if (!state || level >= state->depth)
		return 0;
	return plan_operands(plan, walk, &state->slots[slot_of(state, level)].signal);
}

/* Adds the fault whose panic a Go program is dying of, if it is. */
__noinline int add_go_panic(struct crash_sample *crash, struct plan *plan)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct go_faults *faults = storage_find(&go_faults, task->group_leader);
	struct go_fault *fault;
	u64 nr, sp;

	if (!crash || !plan || !faults)
		return 0;
	nr = (u32)find_go_panic(&crash->go_search);
	opaque(nr);
	if (nr >= MAX_GO_FAULTS)
		return 0;
	fault = &faults->slots[nr];
	fault->signal.flags |= SIGNAL_BEGAN_PANIC;
	crash->victim.goroutine.shift = crash->go_search.shift;
	crash->victim.goroutine.panicker = config.stack_size ? crash->go_search.ip : 0;
	read_code(&fault->signal);
	sp = fault->signal.regs.r[REG_SP] + crash->go_search.shift;
	plan->points[0] = sp;
	plan->points[1] = fault->signal.trap_details[DETAIL_ADDRESS];
	plan->deep = plan->nr_ranges;
	plan_range(plan, sp, fault->stack_top + crash->go_search.shift, config.stack_size);
	add_signal(crash, plan, &fault->signal, NULL, NULL);
	if (fault->signal.nr_faults)
		add_section(crash, SECTION_FAULTS, &fault->fault, sizeof(fault->fault),
			    sizeof(fault->fault));
	return 0;
}

/* Lists the signals, outermost first, and plans the memory to copy, the stacks first. */
static __always_inline void add_signals(struct crash_sample *crash, struct plan *plan,
					struct walk *walk)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct branch_state *branches = storage_find(&branch_states, task);
	struct thread_state *thread = storage_find(&threads, task);
	struct fault_history *history;

	crash->end = crash->aborted = 0;
	plan_signal(plan, walk, &crash->death, MAX_OPEN);
	add_go_panic(crash, plan);
	if (symptom_of(crash->flags) == SYMPTOM_RUST_STATUS)
		plan_bytes(plan, crash->death.regs.r[REG_SP] - RUST_DEAD_STACK, RUST_DEAD_STACK);
	plan_goroutine(plan, &crash->victim.goroutine, &crash->death.regs);
	for (u32 level = 0; level < MAX_OPEN; level++)
		add_context(crash, plan, walk, level);
	history = find_history(task, thread);
	crash->death.nr_faults = history ? history->nr : 0;
	add_signal(crash, plan, &crash->death, history ? &history->ring : NULL,
		   branches ? &branches->pending : NULL);
	/* It may be in the handler of a signal that is not watched. */
	if (thread && on_altstack(&crash->death, crash->death.regs.r[REG_SP]))
		plan_window(plan, thread->interrupted_sp - RED_ZONE, config.stack_size);
	if (crash->aborted && !config.faults)
		search_abort_message(plan, walk);
	plan->operands = plan->nr_ranges;
	plan_operands(plan, walk, &crash->death);
	for (u32 level = 0; level < MAX_OPEN; level++)
		plan_context_operands(plan, walk, level);
}

/* Says how far back the current thread's faults are known. */
__noinline int describe_history(struct victim *victim, const struct process_state *process)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct fault_history *history = find_history(task, storage_find(&threads, task));
	bool is_young;

	if (!victim)
		return 0;
	if (!history && (!process || (process->flags & PROCESS_MISSED_FAULTS))) {
		victim->flags |= VICTIM_NO_HISTORY;
		return 0;
	}
	is_young = history ? history->is_young : threads_can_wait(process);
	victim->thread_since = history ? history->since : faultless_since(task, is_young);
	victim->flags |= is_young ? 0 : VICTIM_THREAD_OLD;
	return 0;
}

__noinline int describe_victim(struct victim *victim, u32 flags)
{
	struct task_struct *task = bpf_get_current_task_btf(), *leader = task->group_leader;
	struct process_state *process = storage_find(&processes, leader);
	struct change_ring *ring = storage_find(&change_rings, leader);
	struct handler_state *state = storage_find(&handlers, task);

	if (!victim)
		return 0;
	*victim = (struct victim){
		.start_time = leader->start_time,
		.process_since = process ? process->since : 0,
		.thread_pointer = arch_thread_pointer(task),
		.exit_futex = (u64)BPF_CORE_READ(task, clear_child_tid),
		.environment = task->mm->env_start,
		.blocked = task->blocked.sig[0],
		.pid = task->tgid,
		.tid = task->pid,
		.uid = task->cred->uid.val,
		.parent_pid = process ? process->parent_pid : 0,
		.nr_threads = task->signal->nr_threads,
		.nr_changes = ring ? ring->nr : 0,
		.flags = flags,
		.exit_status = task->signal->group_exit_code ?: task->exit_code,
	};
	victim->ns_pid = ns_id(leader);
	victim->ns_tid = ns_id(task);
	if (state && (flags & VICTIM_EXECED)) {
		victim->tid = state->tid;
		victim->ns_tid = state->ns_tid;
	}
	if (process && (flags & VICTIM_OOM_KILLED))
		victim->limit = process->limit;
	if (process && may_be_hang(flags))
		victim->stop = process->stop;
	victim->local_pid = local_pid(task);
	copy_comm(victim->process_comm, leader);
	copy_comm(victim->comm, task);
	describe_history(victim, process);
	if (!process || (process->flags & PROCESS_NO_CHANGES))
		victim->flags |= VICTIM_NO_CHANGES;
	if (!process || !(process->flags & PROCESS_YOUNG))
		victim->flags |= VICTIM_PROCESS_OLD;
	if (process && (process->flags & PROCESS_FORKED))
		victim->flags |= VICTIM_FORKED;
	/* Whether the parent is still the one that forked it, and so has its history. */
	return process && (process->flags & PROCESS_FORKED) &&
	       process->parent_start_time == leader->real_parent->group_leader->start_time;
}

/* Returns the victim flags that it finds. */
__noinline int describe_death(struct crash_sample *crash, const struct prior_signal *at,
			      const struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	int flags = 0;

	if (!crash || !at || !info)
		return 0;
	describe_signal(&crash->death, task, user_regs(task), storage_find(&threads, task), at,
			info);
	if (arch_is_compat(&crash->death.regs))
		flags |= VICTIM_COMPAT;
	return flags;
}

static long hierarchy_step(u32 i, struct capture_loop *loop)
{
	int size = write_cgroup(&loop->s->out, &loop->s->path, i);

	if (size > 0 || !i)
		push_evidence(loop->ctx, &loop->s->out, SECTION_CGROUP, size);
	return 0;
}

/* Returns whether this thread is the first to do so. */
static __always_inline bool mark_as_dying(struct task_struct *task)
{
	struct process_state *process = storage_find(&processes, task->group_leader);

	return !process || !__sync_lock_test_and_set(&process->dying, 1);
}

static __always_inline void count_lost_crash(void)
{
	count_loss(LOST_CRASH, 1);
	for (u32 level = 0; level < MAX_OPEN; level++)
		uncount_context(level);
}

#endif
