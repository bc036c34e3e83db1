/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which deliveries of a signal are crashes, and notes those that go to a handler. */
#ifndef SEGVMON_SIGNALS_BPF_H
#define SEGVMON_SIGNALS_BPF_H

#include "endings.bpf.h"

#define DUMPS_CORE                                                                               \
	(SIGBIT(SIGQUIT) | SIGBIT(SIGILL) | SIGBIT(SIGTRAP) | SIGBIT(SIGABRT) | SIGBIT(SIGBUS) | \
	 SIGBIT(SIGFPE) | SIGBIT(SIGSEGV) | SIGBIT(SIGXCPU) | SIGBIT(SIGXFSZ) | SIGBIT(SIGSYS))

#define MAY_END_IN_CRASH (DUMPS_CORE | SIGBIT(SIGKILL) | SIGBIT(SIGTERM))

static __always_inline void read_siginfo(struct siginfo_head *info, const struct siginfo_head *from)
{
	info->code = (s32)word_at(&from->code);
	info->fields[0] = word_at(&from->fields[0]);
	info->fields[1] = word_at(&from->fields[1]);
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

/* Returns the victim flags with which to capture a signal that kills, or NO_CAPTURE. */
__noinline int judge_fatal(int signo, struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct handler_state *state = storage_find(&handlers, task);
	struct pt_regs *regs = user_regs(task);
	int depth = close_contexts(state, arch_sp(regs), arch_ip(regs));

	if (!info || (task->signal->flags & SIGNAL_UNKILLABLE) || !(is_watched(signo) || depth))
		return NO_CAPTURE;
	if (claim_crash(task, process_get(task), signo, info))
		return is_watched(signo) ? VICTIM_CERTAIN : 0;
	/* Another thread's crash came first, but this one did not survive its signal either. */
	if (state && depth && is_back_at_signal(state, regs))
		uncount_context(depth - 1);
	return NO_CAPTURE;
}

/*
 * Returns whether it has readied stages. SIGKILL is how the other threads of a process learn that
 * it ends, even while it dumps core. A fatal SIGTERM comes as that too, unless it had to wait.
 */
static __always_inline bool note_deadly(struct task_struct *task, struct prior_signal *at,
					struct siginfo_head *info)
{
	bool killed = at->signo == SIGKILL;
	int signo = killed ? group_fatal_signal(task) : (int)at->signo, flags = NO_CAPTURE;
	u32 symptom = SYMPTOM_NONE;

	if (signo == SIGKILL || (signo == SIGTERM && !(task->signal->flags & SIGNAL_UNKILLABLE)))
		symptom = symptom_of_kill(signo);
	if (at->signo != SIGTERM)
		flags = killed ? judge_end(at, info) : judge_fatal(signo, info);
	flags = with_symptom(at, flags, symptom, signo);
	if (flags != NO_CAPTURE ? begin_capture(SCRATCH_DELIVER, at, info, flags) :
				  (killed || !(task->signal->flags & SIGNAL_UNKILLABLE)) &&
					  begin_own_report(SCRATCH_DELIVER))
		return true;
	if (flags != NO_CAPTURE || killed)
		forget_contexts(task);
	return false;
}

/* Go answers SIGQUIT with a dump and an exit. Others take it as a request, and may exit too. */
__noinline int is_quit_of_go(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s __scratch = NULL;

	if (!is_watched(SIGQUIT) || !task->sas_ss_size)
		return false;
	s = scratch_claim(SCRATCH_DELIVER);
	if (!s)
		return false;
	arch_copy_regs(&s->go.regs, user_regs(task));
	return !!go_running(&s->go.regs);
}

__noinline int note_handled(u64 sa_flags, struct prior_signal *at, const struct siginfo_head *info)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = thread_get(task);
	struct context *context;

	if (!at || !info)
		return 0;
	at->flags = SIGNAL_HAS_HANDLER;
	if (!(sa_flags & SA_NODEFER))
		at->flags |= SIGNAL_BLOCKS_ITSELF;
	if ((sa_flags & SA_ONSTACK) && task->sas_ss_size &&
	    !is_on_stack(at->sp, task->sas_ss_sp, task->sas_ss_size))
		at->flags |= SIGNAL_TO_ALTSTACK;
	if ((config.signals & ~config.only_when_fatal & SIGBIT(at->signo)) ||
	    (at->signo == SIGQUIT && is_quit_of_go())) {
		if (!thread && !is_target(task))
			return 0;
		if (count_handled(task, at, info->code))
			at->flags |= SIGNAL_SITE_SEEN;
		context = thread ? open_context(task, thread, at->sp) : NULL;
		if (context)
			describe_signal(&context->signal, task, user_regs(task), thread, at, info);
		if (context && !(at->flags & SIGNAL_SITE_SEEN))
			note_suspect(&context->signal);
		if (context && may_be_go_fault(thread, &context->signal))
			note_go_fault(context);
	}
	if (!thread)
		return 0;
	thread->prior = *at;
	if (at->flags & SIGNAL_TO_ALTSTACK)
		thread->interrupted_sp = at->sp;
	if (thread->raised == at->signo)
		thread->raised = 0;
	return 0;
}

static __noinline void push_signal_event(void *ctx, const struct prior_signal *at,
					 const struct siginfo_head *info)
{
	push_event(ctx, bpf_get_current_task_btf(), EVENT_SIGNAL,
		   .signal = { at->signo, info->code, info->code > 0 ? info->fields[0] : 0,
			       at->ip });
}

/* A target's child is a target, even if its fork found no storage, or the hook was skipped. */
__noinline int adopt_if_missed(int is_fatal)
{
	struct task_struct *leader = bpf_get_current_task_btf()->group_leader;
	struct task_struct *parent = leader->real_parent->group_leader;

	if (config.target != TARGET_TASKS || !parent->bpf_storage || !shared.enabled ||
	    storage_find(&processes, leader) || !is_target_in(parent, parent))
		return 0;
	process_create(leader, is_fatal ? LOST_CRASH : LOST_STORAGE);
	return 0;
}

SEC("raw_tp/signal_deliver")
int on_signal_deliver(u64 *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct k_sigaction *action = (void *)ctx[2];
	struct prior_signal at = { .signo = ctx[0] };
	u64 handler = read_word(action, sa.sa_handler);
	struct siginfo_head info;
	struct pt_regs *regs;
	struct scratch *s;
	bool killed = at.signo == SIGKILL, watched;

	if (handler <= SIG_IGN && !(MAY_END_IN_CRASH & SIGBIT(at.signo)))
		return 0;
	if ((handler == SIG_DFL ||
	     (is_stranger(task) && task->real_parent->group_leader->bpf_storage)) &&
	    is_watched((int)at.signo))
		adopt_if_missed(handler == SIG_DFL);
	if (!is_of_interest(task))
		return 0;
	watched = is_watched((int)at.signo);
	if ((handler <= SIG_IGN || config.all_faults || config.block_above) && !is_target(task))
		return 0;
	regs = user_regs(task);
	at.tai = bpf_ktime_get_tai_ns();
	at.ip = arch_ip(regs);
	at.sp = arch_sp(regs);
	read_siginfo(&info, (void *)ctx[1]);
	if (config.all_faults && watched)
		push_signal_event(ctx, &at, &info);
	if (handler > SIG_IGN)
		note_handled(read_word(action, sa.sa_flags), &at, &info);
	if (handler == SIG_DFL && note_deadly(task, &at, &info)) {
		s = scratch_of_capture();
		if (s) {
			s->is_delivery = config.block_above && watched;
			/* If another's crash came first, its handlers are judged as it exits. */
			s->keeps_contexts = !killed && !(s->stages_left & STAGE_BIT(SEND));
		}
		run_stages(ctx, &stages);
	} else if (config.block_above && watched) {
		__sync_fetch_and_add(&shared.deliveries, 1);
	}
	return 0;
}

#endif
