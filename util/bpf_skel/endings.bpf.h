/* SPDX-License-Identifier: GPL-2.0-only */
/* Captures a thread that ends, perhaps inside a handler, with no fatal signal of its own. */
#ifndef SEGVMON_ENDINGS_BPF_H
#define SEGVMON_ENDINGS_BPF_H

#include "crash.bpf.h"

#define HUNG_IN_HANDLER NSEC_PER_SEC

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

/*
 * The thread is dying with its process, of no signal that it will see delivered.
 * Returns the victim flags with which to capture it, or -1 if it is a bystander.
 */
__noinline int judge_exit(struct prior_signal *at)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	struct process_state *process = storage_find(&processes, task->group_leader);
	struct pt_regs *regs = user_regs(task);
	int signo = task->signal->group_exit_code & 0x7f;
	bool mine;

	if (!at || !state || !process || process->reported || !matches_filter(task))
		return -1;
	mine = process->handoff_tid == task->pid;
	if (mine)
		process->handoff_tid = 0;
	at->tai = bpf_ktime_get_tai_ns();
	at->signo = signo;
	at->flags = SIGNAL_AT_DEATH;
	if (mine && process->handed_off) {
		at->signo = process->handoff_signo;
		close_contexts(state, regs->sp, regs->ip);
		process->reported = 1;
		return VICTIM_CERTAIN;
	}
	if (process->handed_off || !close_contexts(state, regs->sp, signo ? regs->ip : -1ULL))
		return -1;
	if (arch_in_exit_call(regs, !task->signal->live.counter) ||
	    (mine && signo == process->handoff_signo))
		return 0;
	return signo && is_hung_in_handler(state, at->tai) ? VICTIM_HUNG : -1;
}

/* From exit_mm(), the last place on every kernel where the memory is still there. */
static __always_inline void note_exit_mm(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct siginfo_head info = {};
	struct handler_state *state;
	struct prior_signal at = {};
	int flags = judge_exit(&at);

	if (flags < 0)
		return;
	capture_crash(ctx, SCRATCH_LOCK, &at, &info, flags);
	/* The teardown takes the lock again. */
	state = storage_find(&handlers, task);
	if (state)
		state->depth = 0;
}

#endif
