/* SPDX-License-Identifier: GPL-2.0-only */
/* Notes who sends a signal, and pushes the evidence about them. */
#ifndef SEGVMON_SENDERS_BPF_H
#define SEGVMON_SENDERS_BPF_H

#include "hangs.bpf.h"
#include "oom.bpf.h"
#include "relay.bpf.h"

#define SIGNAL_QUEUED 0 /* signal_generate's result */
#define SENDER_PAGES  8 /* to try for its stack */
#define SENDER_PERIOD (10 * NSEC_PER_MSEC)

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
	if (state && close_contexts(state, arch_sp(user_regs(task)), arch_ip(user_regs(task)))) {
		process->handoff_tid = task->pid;
		process->handoff_signo = signo;
	}
}

__noinline int describe_sender(struct sender_id *sender, u64 tai, int signo, u32 call)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!sender)
		return 0;
	sender->tai = tai;
	sender->pid = task->tgid;
	sender->tid = task->pid;
	sender->ns_tid = ns_id(task);
	sender->uid = task->cred->uid.val;
	sender->signo = signo;
	sender->call = call;
	copy_comm(sender->comm, task);
	return 0;
}

static __always_inline void push_sender(void *ctx, struct task_struct *victim,
					struct process_state *process, int signo, enum call call)
{
	u32 stack_size = config.stack_size < SCANNED_STACK ? config.stack_size : SCANNED_STACK;
	struct task_struct *task = bpf_get_current_task_btf();
	bool fatal = handler_of(victim, signo) == SIG_DFL;
	bool outsider = task->tgid != victim->tgid;
	struct scratch *s __scratch = NULL;
	u64 now = bpf_ktime_get_tai_ns();
	struct sender *sender;
	struct outbox *out;

	/* A flood of handled signals gets few of these, and none in the crashes' ring. */
	if (!fatal && now - process->last_sender < SENDER_PERIOD)
		return;
	process->last_sender = now;
	s = scratch_claim(SCRATCH_GENERATE);
	if (!s) {
		count_loss(LOST_EVIDENCE, 1);
		return;
	}
	out = &s->out;
	begin_evidence(out, victim, outsider ? SCOPE_OUTSIDER : SCOPE_SIBLING,
		       fatal ? RING_EVIDENCE : RING_BULK);
	out->sample.tid = task->pid;
	sender = (void *)out->payload;
	describe_sender(&sender->id, now, signo, call);
	arch_copy_regs(&sender->regs, user_regs(task));
	push_evidence(ctx, out, SECTION_SENDER, sizeof(struct sender));
	/* The sender lives on, and must not pay for the size of its address space. */
	if (outsider) {
		find_in_use(&s->used, &s->walk, user_regs(task), stack_size);
		push_mappings_in_use(ctx, out, &s->walk, &s->path, &s->used);
	}
	plan_begin(&s->plan);
	plan_stack(&s->plan, &s->walk, arch_sp(user_regs(task)), 0, stack_size);
	push_planned_memory(ctx, out, &s->plan, SENDER_PAGES);
}

/* The call need not be one that sends signals: a write to cgroup.kill does it too. */
static __noinline void note_stopper(struct task_struct *victim, int signo)
{
	struct process_state *process = process_get(victim);
	struct sender_id sender = {};
	struct syscall call;
	enum call kind;

	if (!process || process->has_killer)
		return;
	arch_read_syscall(&call, user_regs(bpf_get_current_task_btf()));
	kind = classify_call(&call);
	describe_sender(&sender, bpf_ktime_get_tai_ns(), signo,
			call_sends_signal(kind) ? kind : CALL_NONE);
	note_stop_request(victim, process, &sender);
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

	note_relayed_signal(signo, victim);
	if (signo == SIGKILL && shared.enabled && address_of(info) == SEND_SIG_PRIV)
		note_kill_by_kernel(task, victim);
	if ((signo == SIGKILL || signo == SIGTERM) && is_of_interest(victim))
		note_stopper(victim, signo);
	/* A sender's code is 0 or less. Where info is 0 or 1 and no pointer, it reads as 0. */
	if ((s32)word_at(&info->code) > 0 || !shared.enabled ||
	    (victim->tgid != task->tgid && !is_watched(signo)))
		return 0;
	arch_read_syscall(&call, user_regs(task));
	kind = classify_call(&call);
	if (!call_sends_signal(kind) || (int)ctx[4] != SIGNAL_QUEUED)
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

#endif
