/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread can end with no fatal signal of its own: it exits, runs exec, goes down with its
 * process, or is killed alone by seccomp. If it may be in a handler then, it is captured, and
 * the reader settles that by unwinding. So it is if it has a symptom of a panic or a hang.
 *
 * Each judge_*() fills in how the current thread ends, and returns the victim flags with
 * which to capture it, or NO_CAPTURE.
 */
#ifndef SEGVMON_ENDINGS_BPF_H
#define SEGVMON_ENDINGS_BPF_H

#include "stages.bpf.h"
#include "hangs.bpf.h"
#include "oom.bpf.h"

#define NO_CAPTURE	(-1)
#define HUNG_IN_HANDLER NSEC_PER_SEC
#define MAX_BYSTANDERS	16 /* captures in one process of threads that another has ended */

__noinline int is_hung_in_handler(struct handler_state *state, u64 now)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct signal *signal;

	if (!state || !state->depth)
		return false;
	signal = &state->slots[slot_of(state, state->depth - 1)].signal;
	return (signal->flags & SIGNAL_BLOCKS_ITSELF) &&
	       (task->blocked.sig[0] & SIGBIT(signal->signo)) &&
	       now - signal->tai > HUNG_IN_HANDLER;
}

/* By rsp alone, any thread that has gone deeper since a handler returned looks to be in it. */
__noinline int is_under_any_frame(struct handler_state *state, u64 sp)
{
	if (!state)
		return false;
	for (u32 level = 0; level < MAX_OPEN; level++) {
		if (level < READ_ONCE(state->depth) &&
		    is_under_frame(&state->slots[slot_of(state, level)].signal, sp))
			return true;
	}
	return false;
}

static __always_inline void describe_ending(struct prior_signal *at, int signo)
{
	at->tai = bpf_ktime_get_tai_ns();
	at->signo = signo;
	at->flags = SIGNAL_AT_DEATH;
}

/* Whether every thread must go: for an exit, a fatal signal, or another thread's exec. */
static __always_inline bool group_is_ending(struct task_struct *task)
{
	return (task->signal->flags & SIGNAL_GROUP_EXIT) || task->signal->group_exec_task;
}

/* Whether the innermost handler has returned, and the thread has got no further. */
static __always_inline bool is_back_at_signal(const struct handler_state *state,
					      const struct pt_regs *regs)
{
	const struct signal *top = &state->slots[slot_of(state, state->depth - 1)].signal;

	return top->regs.r[REG_IP] == arch_ip(regs) && top->regs.r[REG_SP] == arch_sp(regs);
}

static __always_inline int judge_bystander(struct handler_state *state,
					   struct process_state *process,
					   const struct prior_signal *at,
					   const struct pt_regs *regs)
{
	u64 sp = arch_sp(regs);
	bool hung;

	/* Another thread's crash came first, but this one was about to fault again. */
	if (process->reported && state->depth && is_back_at_signal(state, regs))
		uncount_context(state->depth - 1);
	if (!close_contexts(state, sp, NO_REPEAT))
		return NO_CAPTURE;
	hung = at->signo && is_hung_in_handler(state, at->tai);
	if (!hung && !is_under_any_frame(state, sp))
		return NO_CAPTURE;
	if (process->nr_bystanders++ >= MAX_BYSTANDERS) {
		count_loss(LOST_EVIDENCE, 1);
		return NO_CAPTURE;
	}
	return VICTIM_ENDED_BY_OTHER | (hung ? VICTIM_HUNG : 0);
}

__noinline int judge_exit(struct prior_signal *at)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	struct process_state *process;
	bool raised, by_itself;
	struct pt_regs *regs;
	int signo;

	if (!at || !state || !matches_filter(task))
		return NO_CAPTURE;
	process = storage_find(&processes, task->group_leader);
	if (!process)
		return NO_CAPTURE;
	regs = user_regs(task);
	signo = group_fatal_signal(task);
	describe_ending(at, signo);
	raised = !process->reported && process->handoff_tid == task->pid;
	if (raised)
		process->handoff_tid = 0;
	if (raised && process->handed_off) {
		at->signo = process->handoff_signo;
		close_contexts(state, arch_sp(regs), arch_ip(regs));
		process->reported = 1;
		return VICTIM_CERTAIN;
	}
	by_itself = arch_in_exit_call(regs, !task->signal->live.counter) ||
		    (raised && signo == process->handoff_signo);
	if (by_itself && !process->reported && !process->handed_off)
		return close_contexts(state, arch_sp(regs), signo ? arch_ip(regs) : NO_REPEAT) ?
			       0 :
			       NO_CAPTURE;
	return group_is_ending(task) ? judge_bystander(state, process, at, regs) : NO_CAPTURE;
}

/* The kernel's SIGKILL is a crash of one thread: the one that wanted more, if it is ours. */
__noinline int judge_kill_by_kernel(struct prior_signal *at, struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct process_state *process;
	bool is_oom = is_oom_victim(task);

	if (!at || !info ||
	    (!is_oom && (group_fatal_signal(task) != SIGKILL || !is_watched(SIGXCPU) ||
			 !is_out_of_cpu_time(task))))
		return NO_CAPTURE;
	process = storage_find(&processes, task->group_leader);
	if (!process || !process->killer_tid ||
	    (process->killer_tid != KILLER_OUTSIDE && process->killer_tid != task->pid) ||
	    __sync_lock_test_and_set(&process->reported, 1))
		return NO_CAPTURE;
	close_contexts(storage_find(&handlers, task), arch_sp(user_regs(task)), NO_REPEAT);
	describe_ending(at, SIGKILL);
	at->flags = 0;
	*info = (struct siginfo_head){ .code = SI_KERNEL };
	return VICTIM_CERTAIN | (is_oom ? VICTIM_OOM_KILLED : 0);
}

/* A Go program gives up long after its handler has returned, and perhaps on another thread. */
__noinline int judge_go_panic(struct prior_signal *at)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s __scratch = NULL;
	struct process_state *process;

	if (!at || !storage_find(&go_faults, task->group_leader) || !matches_filter(task))
		return NO_CAPTURE;
	process = storage_find(&processes, task->group_leader);
	if (!process || process->reported)
		return NO_CAPTURE;
	s = scratch_claim(SCRATCH_LOCK);
	if (!s)
		count_loss(LOST_EVIDENCE, 1);
	if (!s || find_go_panic(&s->go) == NO_GO_FAULT)
		return NO_CAPTURE;
	process->reported = 1;
	close_contexts(storage_find(&handlers, task), arch_sp(user_regs(task)), NO_REPEAT);
	describe_ending(at, group_fatal_signal(task));
	return 0;
}

/* The thread is exiting, or has been told to with SIGKILL. */
static __always_inline int judge_end(struct prior_signal *at, struct siginfo_head *info)
{
	int flags = judge_kill_by_kernel(at, info);

	return flags == NO_CAPTURE ? judge_exit(at) : flags;
}

/* Adds @symptom to the judgement @flags. The process ends by @signo, or with 0 by an exit. */
__noinline int with_symptom(struct prior_signal *at, int flags, u32 symptom, int signo)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!at || !symptom)
		return flags;
	if (flags == NO_CAPTURE) {
		close_contexts(storage_find(&handlers, task), arch_sp(user_regs(task)), NO_REPEAT);
		describe_ending(at, signo);
		flags = signo ? VICTIM_ENDED_BY_OTHER : 0;
	}
	return (int)(flags | symptom << VICTIM_SYMPTOM_SHIFT);
}

/* A thread may take the lock more than once as it exits, and several may exit at once. */
__noinline int claim_symptom_of_exit(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	int symptom = symptom_of_exit();
	struct process_state *process = symptom ? process_get(task) : NULL;

	return process && !process->dying &&
			       !__sync_lock_test_and_set(&process->exit_is_judged, 1) ?
		       symptom :
		       SYMPTOM_NONE;
}

/* When seccomp kills a whole process it sends a signal. For one thread, it only makes it exit. */
static __always_inline bool is_killed_alone(struct task_struct *task)
{
	return task->exit_code == SIGSYS && !(task->flags & PF_SIGNALED) &&
	       bpf_core_field_exists(task->seccomp) && task->seccomp.mode == SECCOMP_MODE_DEAD;
}

/* Makes up the siginfo that the last thread of a process would have got. */
__noinline int judge_killed_alone(struct prior_signal *at, struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread;

	if (!at || !info || !is_target(task))
		return NO_CAPTURE;
	/* The mark keeps it from being captured at each lock that it takes. */
	thread = thread_get(task);
	if (!thread) {
		count_loss(LOST_CRASH, 1);
		return NO_CAPTURE;
	}
	if (thread->captured)
		return NO_CAPTURE;
	thread->captured = 1;
	close_contexts(storage_find(&handlers, task), arch_sp(user_regs(task)), NO_REPEAT);
	describe_ending(at, SIGSYS);
	info->code = SYS_SECCOMP;
	arch_describe_refused_call(info, user_regs(task));
	return VICTIM_CERTAIN | VICTIM_THREAD_ALONE;
}

static __always_inline bool may_be_ending(struct task_struct *task)
{
	/* NOLINTNEXTLINE: the analyzer cannot know that the size is one of four */
	return (task->flags & PF_EXITING) || BPF_CORE_READ_BITFIELD(task, in_execve);
}

/* An exec takes this lock once it can no longer fail, just before it lets go of the old memory. */
static __always_inline bool is_committed_to_exec(struct task_struct *task)
{
	struct rw_semaphore *lock = &read_pointer(task, signal)->exec_update_lock;
	u64 owner;

	if (bpf_core_field_exists(lock->owner))
		owner = read_word(lock, owner.counter);
	else
		owner = read_word((struct rw_semaphore___rt *)lock, rwbase.rtmutex.owner);
	return (owner & ~LOCK_OWNER_FLAGS) == bpf_get_current_task();
}

__noinline int judge_exec(struct prior_signal *at)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	u64 sp = arch_sp(user_regs(task));

	if (!at || !state || !matches_filter(task) || !close_contexts(state, sp, NO_REPEAT) ||
	    !is_under_any_frame(state, sp))
		return NO_CAPTURE;
	describe_ending(at, 0);
	return VICTIM_EXECED;
}

/* Whether note_read_lock() may yet capture a thread that is exiting. */
static __always_inline bool capture_may_follow(struct task_struct *task)
{
	struct handler_state *state = storage_find(&handlers, task);

	return task->mm && ((state && state->depth) || is_killed_alone(task));
}

/*
 * The current task, which may be ending, has got an mmap lock for reading. exit_mm() and
 * exec_mmap() do, which are the last places on every kernel where the memory is still there.
 */
static __always_inline void note_read_lock(void *ctx, void *programs, struct task_struct *task)
{
	struct siginfo_head info = {};
	struct prior_signal at = {};
	int flags;

	if (!task->mm)
		return;
	if (!(task->flags & PF_EXITING)) {
		if (!is_committed_to_exec(task))
			return;
		flags = judge_exec(&at);
	} else if (is_killed_alone(task) && is_watched(SIGSYS)) {
		flags = judge_killed_alone(&at, &info);
	} else {
		flags = judge_go_panic(&at);
		flags = flags == NO_CAPTURE ? judge_end(&at, &info) : flags;
		if (task->exit_code && !(task->flags & PF_SIGNALED))
			flags = with_symptom(&at, flags, claim_symptom_of_exit(), 0);
	}
	if (flags != NO_CAPTURE ? begin_capture(SCRATCH_LOCK, &at, &info, flags) :
				  (task->flags & (PF_EXITING | PF_SIGNALED)) == PF_EXITING &&
					  group_is_ending(task) && begin_own_report(SCRATCH_LOCK))
		run_stages(ctx, programs);
	else
		forget_contexts(task);
}

#endif
