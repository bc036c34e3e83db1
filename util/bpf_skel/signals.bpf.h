/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which deliveries and exits are crashes, or may be, and notes who sent a signal. */
#ifndef SEGVMON_SIGNALS_BPF_H
#define SEGVMON_SIGNALS_BPF_H

#include "crash.bpf.h"

#define SIGNAL_QUEUED	0 /* signal_generate's result */
#define SENDER_STACK	(8 * 1024U)
#define SENDER_PERIOD	(10 * NSEC_PER_MSEC)
#define HUNG_IN_HANDLER NSEC_PER_SEC
#define ONLY_WHEN_FATAL (SIGBIT(SIGTRAP) | SIGBIT(SIGSYS))
#define DUMPS_CORE	0x418004fcULL

static __always_inline bool is_watched(int signo)
{
	return config.signals & SIGBIT(signo);
}

static __always_inline void read_siginfo(struct siginfo_head *info, const struct siginfo_head *from)
{
	info->code = (s32)word_at(&from->code);
	info->fields[0] = word_at(&from->fields[0]);
	info->fields[1] = word_at(&from->fields[1]);
}

static __always_inline void snapshot_branches(struct task_struct *task)
{
	struct branch_state *state = is_target(task) ? storage_create(&branch_states, task) : NULL;
	long size;

	if (!state)
		return;
	size = bpf_get_branch_snapshot(state->pending.entries, sizeof(state->pending.entries), 0);
	state->pending.size = size > 0 ? size : 0;
}

/* The current thread signals its own process, perhaps from a crash handler. */
static __always_inline void note_raise(struct task_struct *task, struct process_state *process,
				       int signo, enum call call)
{
	struct handler_state *state = storage_find(&handlers, task);
	struct thread_state *thread = thread_get(task);

	if (!thread)
		return;
	thread->raised = signo;
	thread->raise_call = call;
	/* Another thread may take it. The crash is still this thread's: see claim_crash(). */
	if (state && close_contexts(state, user_regs(task)->sp, user_regs(task)->ip)) {
		process->handoff_tid = task->pid;
		process->handoff_signo = signo;
	}
}

static __always_inline void push_sender(void *ctx, struct task_struct *victim,
					struct process_state *process, int signo, enum call call)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s = scratch_get(SCRATCH_GENERATE);
	bool fatal = handler_of(victim, signo) == SIG_DFL;
	u64 now = bpf_ktime_get_tai_ns();
	struct sender *sender;

	/* A flood of handled signals gets few of these, and none in the crashes' ring. */
	if (!s || (!fatal && now - process->last_sender < SENDER_PERIOD))
		return;
	process->last_sender = now;
	sample_address(&s->sample, victim);
	s->sample.tid = task->pid;
	begin_evidence(s, task->tgid == victim->tgid ? SCOPE_SIBLING : SCOPE_OUTSIDER, !fatal);
	sender = (void *)s->payload;
	sender->tai = now;
	sender->pid = task->tgid;
	sender->tid = task->pid;
	sender->ns_tid = ns_id(task);
	sender->uid = task->cred->uid.val;
	sender->signo = signo;
	sender->call = call;
	copy_comm(sender->comm, task);
	arch_copy_regs(&sender->regs, user_regs(task));
	plan_stack(s, sender->regs.r[REG_SP], 0,
		   config.stack_size < SENDER_STACK ? config.stack_size : SENDER_STACK);
	push_evidence(ctx, s, SECTION_SENDER, sizeof(*sender));
	if (task->tgid != victim->tgid)
		push_mappings(ctx, s, true);
	push_planned_memory(ctx, s);
}

SEC("tp_btf/signal_generate")
int on_signal_generate(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf(), *victim = (void *)ctx[2];
	const struct siginfo_head *info = (void *)ctx[1];
	struct process_state *process;
	int signo = (int)ctx[0];
	struct syscall call;
	enum call kind;

	if (!shared.enabled)
		return 0;
	/* First, because a context switch before the delivery would wipe them. */
	if (config.lbr && victim == task && is_watched(signo))
		snapshot_branches(task);
	/* A sender's code is 0 or less. In place of a pointer, info may be 0 or 1, and read as
	 * zeros. */
	if ((s32)word_at(&info->code) > 0 || (victim->tgid != task->tgid && !is_watched(signo)))
		return 0;
	arch_read_syscall(&call, user_regs(task));
	kind = arch_classify_call(&call);
	if (kind < CALL_KILL || (int)ctx[4] != SIGNAL_QUEUED)
		return 0;
	process = address_of(info) == SEND_SIG_PRIV ? NULL : process_get(victim);
	if (!process)
		return 0;
	if (victim->tgid == task->tgid && (victim == task || (int)ctx[3]))
		note_raise(task, process, signo, kind);
	if (victim != task && is_watched(signo))
		push_sender(ctx, victim, process, signo, kind);
	return 0;
}

/* Whether this thread's fatal signal is the one to report: a process dies once. */
static __always_inline bool claim_crash(struct task_struct *task, struct process_state *process,
					int signo, const struct siginfo_head *info)
{
	if (!process)
		return true;
	if (process->reported || process->handed_off)
		return false;
	if (process->handoff_tid && process->handoff_tid != task->pid &&
	    process->handoff_signo == signo && info->code <= 0 &&
	    (u32)info->fields[0] == ns_id(task->group_leader)) {
		process->handed_off = 1;
		return false;
	}
	process->reported = 1;
	return true;
}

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
static __always_inline void note_exit(void *ctx)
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

/* Returns the victim flags with which to capture a signal that kills, or -1 not to. */
__noinline int judge_fatal(int signo, struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	struct pt_regs *regs = user_regs(task);
	int depth = close_contexts(state, regs->sp, regs->ip);

	if (!info || (task->signal->flags & SIGNAL_UNKILLABLE) || !(is_watched(signo) || depth))
		return -1;
	if (!claim_crash(task, process_get(task), signo, info))
		return -1;
	return is_watched(signo) ? VICTIM_CERTAIN : 0;
}

static __always_inline void note_handled(struct task_struct *task, const struct pt_regs *regs,
					 const struct k_sigaction *action, struct prior_signal *at,
					 const struct siginfo_head *info)
{
	struct thread_state *thread = thread_get(task);
	u64 sa_flags = action->sa.sa_flags;
	struct context *context;

	at->flags = SIGNAL_HAS_HANDLER;
	if (!(sa_flags & SA_NODEFER))
		at->flags |= SIGNAL_BLOCKS_ITSELF;
	if ((sa_flags & SA_ONSTACK) && task->sas_ss_size &&
	    at->sp - task->sas_ss_sp > task->sas_ss_size)
		at->flags |= SIGNAL_TO_ALTSTACK;
	if (config.signals & ~ONLY_WHEN_FATAL & SIGBIT(at->signo)) {
		if (!thread && !is_target(task))
			return;
		count_handled(task, at, info->code);
		context = thread ? open_context(task, thread, at->sp) : NULL;
		if (context)
			describe_signal(&context->signal, task, regs, thread, at, info);
	}
	if (!thread)
		return;
	thread->prior = *at;
	if (at->flags & SIGNAL_TO_ALTSTACK)
		thread->interrupted_sp = at->sp;
	if (thread->raised == at->signo)
		thread->raised = 0;
}

SEC("tp_btf/signal_deliver")
int on_signal_deliver(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct k_sigaction *action = (void *)ctx[2];
	struct prior_signal at = { .signo = ctx[0] };
	u64 handler = (u64)action->sa.sa_handler;
	struct siginfo_head info;
	struct pt_regs *regs;
	int flags;

	if (!shared.enabled || (handler <= SIG_IGN && !(DUMPS_CORE & SIGBIT(at.signo))))
		return 0;
	if ((handler <= SIG_IGN || config.all_faults || config.block_above) && !is_target(task))
		return 0;
	regs = user_regs(task);
	at.tai = bpf_ktime_get_tai_ns();
	at.ip = regs->ip;
	at.sp = regs->sp;
	read_siginfo(&info, (void *)ctx[1]);
	if (config.all_faults && is_watched((int)at.signo)) {
		push_event(ctx, task, EVENT_SIGNAL, at.signo, info.code,
			   info.code > 0 ? info.fields[0] : 0, at.ip);
	}
	if (handler > SIG_IGN) {
		note_handled(task, regs, action, &at, &info);
	} else if (handler == SIG_DFL) {
		flags = judge_fatal((int)at.signo, &info);
		if (flags >= 0)
			capture_crash(ctx, SCRATCH_DELIVER, &at, &info, flags);
	}
	if (config.block_above && is_watched((int)at.signo))
		__sync_fetch_and_add(&shared.deliveries, 1);
	return 0;
}

#endif
