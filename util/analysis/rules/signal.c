// SPDX-License-Identifier: GPL-2.0-only
/* Crashes in which no instruction trapped. */
#include <signal.h>

#include "analysis/trail.h"

#define SYS_SECCOMP_CODE 1 /* SYS_SECCOMP, which glibc's headers hide */

static bool is_from_own_process(const struct facts *f)
{
	return f->signal->code <= 0 && delivery__sender_pid(f->signal) == f->crash->process.ns_pid;
}

/* The other thread or process that sent the signal, if it was recorded. */
static const struct signal_sender *find_sender(const struct facts *f)
{
	const struct crashed_process *process = &f->crash->process;
	const struct delivery *signal = f->signal;

	vec__for_each(sender, &f->crash->senders) {
		if ((signal->flags & SIGNAL_FROM_SELF) || sender->signo != signal->signo ||
		    sender->tai > signal->tai ||
		    (sender->pid == process->pid) != is_from_own_process(f))
			continue;
		/* In a flood not every sender is kept, so check the id where it can be compared. */
		if (signal->code != SI_USER || process->pid != process->ns_pid ||
		    delivery__sender_pid(signal) == sender->pid)
			return sender;
	}
	return NULL;
}

static bool has_frame(const struct facts *f, const char *function)
{
	vec__for_each(frame, &f->stack->frames) {
		if (frame__is(frame, function))
			return true;
	}
	return false;
}

enum support rule_abort(const struct facts *f, struct finding *finding)
{
	const struct delivery *signal = f->signal;
	/* The init of a pid namespace ignores its own SIGABRT. */
	bool halted = f->insn.kind == f->arch->last_resort && f->is_trap && !f->is_page_fault &&
		      frame__is(f->stack->frames.at, "abort");
	bool raised = signal->signo == SIGABRT && signal->code <= 0 && !find_sender(f) &&
		      ((signal->flags & SIGNAL_FROM_SELF) || is_from_own_process(f));

	if (!halted && !raised)
		return SUPPORT_NONE;
	if (heap_facts__is_double_free(&f->heap))
		finding->culprit = culprit__of_free(f, f->heap.first_of_two);
	finding->is_exception = has_frame(f, "std::terminate") && has_frame(f, "__cxa_throw");
	return SUPPORT_DECISIVE;
}

enum support rule_out_of_memory(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->signal->signo == SIGKILL && (f->crash->process.flags & PROCESS_OOM_KILLED) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

static u32 own_abi(const struct facts *f)
{
	return f->crash->process.flags & PROCESS_COMPAT ? f->arch->compat_audit_arch :
							  f->arch->audit_arch;
}

enum support rule_seccomp(const struct facts *f, struct finding *finding)
{
	const struct delivery *signal = f->signal;

	if (signal->signo != SIGSYS)
		return SUPPORT_NONE;
	/* A thread that is killed alone gets no signal, and dies inside the call. */
	if (f->thread->flags & THREAD_DIED_ALONE) {
		finding->refused.nr = signal->syscall;
		finding->refused.abi = own_abi(f);
		return SUPPORT_DECISIVE;
	}
	finding->refused.nr = delivery__refused_call(signal);
	finding->refused.abi = delivery__refused_abi(signal);
	return signal->code == SYS_SECCOMP_CODE && !find_sender(f) ? SUPPORT_DECISIVE :
								     SUPPORT_NONE;
}

enum support rule_sent(const struct facts *f, struct finding *finding)
{
	const struct signal_sender *sender = find_sender(f);
	const struct delivery *signal = f->signal;

	if (f->is_trap)
		return SUPPORT_NONE;
	if (sender) {
		finding->culprit = (struct culprit){ sender->call,    sender->pid,  sender->tid,
						     sender->ns_tid,  sender->comm, sender->tai,
						     .sender = sender };
		return SUPPORT_DECISIVE;
	}
	if (signal->flags & SIGNAL_FROM_SELF) {
		finding->culprit = (struct culprit){ signal->send_call, f->crash->process.pid,
						     f->thread->tid,	f->thread->ns_tid,
						     f->thread->comm,	signal->tai };
		return SUPPORT_DECISIVE;
	}
	/* The kernel sends this one in the name of the process that wrote too much. */
	if (signal->signo == SIGXFSZ || (signal->flags & SIGNAL_AT_DEATH))
		return SUPPORT_NONE;
	return signal->code == SI_USER || signal->code == SI_TKILL || signal->code == SI_QUEUE ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

/* Past its point of no return, an exec that fails has no program to go back to. */
enum support rule_failed_exec(const struct facts *f, struct finding *finding __maybe_unused)
{
	char *call __free = NULL;

	if (f->signal->signo != SIGSEGV || f->signal->code != SI_KERNEL || f->signal->failed_frame)
		return SUPPORT_NONE;
	call = syscall__name(own_abi(f), f->signal->syscall);
	return call && (!strcmp(call, "execve") || !strcmp(call, "execveat")) ? SUPPORT_DECISIVE :
										SUPPORT_NONE;
}

enum support rule_unwritable_frame(const struct facts *f, struct finding *finding)
{
	const struct delivery *signal = f->signal;
	bool alternate = signal->prior.flags & SIGNAL_TO_ALTSTACK;
	u64 top = alternate ? signal->altstack + signal->altstack_size : f->sp - f->arch->red_zone;
	const struct vma *vma = space__vma_at(f->space, top - 1);
	bool writable = vma__allows(vma, MAPPING_WRITE);
	const struct map_change *unmap;

	if (!signal->failed_frame)
		return SUPPORT_NONE;
	/* The handler may have run and returned, just before a real fault at the same place. */
	if (signal->failed_frame == FRAME_PERHAPS_FAILED && writable && !alternate &&
	    top - vma->start > f->arch->max_signal_frame)
		return SUPPORT_NONE;
	finding->frame.alternate = alternate;
	if (vma)
		finding->frame.state = writable ? NO_ROOM : NOT_WRITABLE;
	else
		finding->frame.state = f->maps_known ? NOT_MAPPED : STATE_UNKNOWN;
	unmap = finding->frame.state == NOT_MAPPED ? trail__last_unmap(f, top - 1) : NULL;
	if (unmap)
		finding->culprit = culprit__of_change(unmap);
	return SUPPORT_DECISIVE;
}
