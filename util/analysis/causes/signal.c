// SPDX-License-Identifier: GPL-2.0-only
/* Crashes in which no instruction trapped, and that the process did not ask for. */
#include <signal.h>

#include "analysis/causes/phrases.h"
#include "analysis/fault/history.h"
#include "model/signals.h"

#define SYS_SECCOMP_CODE 1 /* SYS_SECCOMP, which glibc's headers hide */

enum support rule_out_of_memory(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->signal->signo == SIGKILL && (f->snapshot->process.flags & PROCESS_OOM_KILLED) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

/* The kernel sends SIGXFSZ in the name of the process that wrote too much. */
enum support rule_limit(const struct facts *f, struct finding *finding __maybe_unused)
{
	const struct delivery *signal = f->signal;

	if (facts__sender(f))
		return SUPPORT_NONE;
	if (signal->signo == SIGXFSZ)
		return signal->code == SI_USER && facts__is_from_own_process(f) &&
				       !signal->send_call ?
			       SUPPORT_DECISIVE :
			       SUPPORT_NONE;
	return signal->code == SI_KERNEL &&
			       (signal->signo == SIGXCPU ||
				(signal->signo == SIGKILL && f->snapshot->context.limit.resource)) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

enum support rule_seccomp(const struct facts *f, struct finding *finding)
{
	const struct delivery *signal = f->signal;

	if (signal->signo != SIGSYS)
		return SUPPORT_NONE;
	/* A thread that is killed alone gets no signal, and dies inside the call. */
	if (f->thread->flags & THREAD_DIED_ALONE) {
		finding->refused.nr = signal->syscall;
		finding->refused.abi = facts__abi(f);
		return SUPPORT_DECISIVE;
	}
	finding->refused.nr = delivery__refused_call(signal);
	finding->refused.abi = delivery__refused_abi(signal);
	return signal->code == SYS_SECCOMP_CODE && !facts__sender(f) ? SUPPORT_DECISIVE :
								       SUPPORT_NONE;
}

enum support rule_sent(const struct facts *f, struct finding *finding)
{
	const struct signal_sender *sender = facts__sender(f);
	const struct delivery *signal = f->signal;

	if (f->is_trap || !signal->signo)
		return SUPPORT_NONE;
	if (sender) {
		finding->culprit = culprit__of_sender(sender);
		return SUPPORT_DECISIVE;
	}
	if (signal->flags & SIGNAL_FROM_SELF) {
		finding->culprit = (struct culprit){ signal->send_call, f->snapshot->process.pid,
						     f->thread->tid,	f->thread->ns_tid,
						     f->thread->comm,	signal->tai };
		return SUPPORT_DECISIVE;
	}
	if (signal->flags & SIGNAL_AT_DEATH)
		return SUPPORT_NONE;
	/* Only a terminal makes the kernel send this one. */
	if (signal->signo == SIGQUIT && signal->code == SI_KERNEL)
		return SUPPORT_DECISIVE;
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
	call = syscall__name(facts__abi(f), f->signal->syscall);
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
	unmap = finding->frame.state == NOT_MAPPED ? history__last_unmap(f, top - 1) : NULL;
	if (unmap)
		finding->culprit = culprit__of_change(unmap);
	return SUPPORT_DECISIVE;
}

/* The path less its last @levels names. For the caller to free. */
static char *ancestor_of(const char *cgroup, u64 levels)
{
	char *path = xstrdup(cgroup), *slash;

	for (; levels && strlen(path) > 1 && (slash = strrchr(path, '/')); levels--)
		slash[slash == path] = '\0';
	return path;
}

void word_out_of_memory(struct wording *w)
{
	const struct process_context *context = &w->f->snapshot->context;
	const char *own = context->limit_levels_up == IN_OTHER_HIERARCHY ?
				  NULL :
				  w->f->snapshot->process.cgroup;
	char *cgroup __free = ancestor_of(own ?: "", context->limit_levels_up);
	struct text using = context->rss ?
				    textf(", which was using %s", size_text(context->rss).s) :
				    textf("%s", "");

	add_evidence(w, "The stacks show where the threads were when it was killed, which need not "
			"be where the memory went.");
	if (!context->memory_limit)
		conclude(w,
			 "Out of memory: the OOM killer chose this process%s; none of its cgroups "
			 "was found at its limit, so look at the whole machine.",
			 using.s);
	else
		conclude(w,
			 "Out of memory: %s%s reached its limit of %s, and the OOM killer chose "
			 "this process%s.",
			 strlen(cgroup) > 1 ? "the cgroup " : "its cgroup",
			 strlen(cgroup) > 1 ? cgroup : "", size_text(context->memory_limit).s,
			 using.s);
}

void word_limit(struct wording *w)
{
	const struct resource_limit *limit = &w->f->snapshot->context.limit;
	u64 unit = limit->resource == RESOURCE_CPU ? NSEC_PER_SEC : NSEC_PER_USEC;
	bool is_of_size = w->f->signal->signo == SIGXFSZ;
	struct text amount = {};

	if (limit->resource)
		amount = textf(" of %s", is_of_size ? size_text(limit->value).s :
						      duration_text(limit->value * unit).s);
	if (is_of_size) {
		conclude(w,
			 "Resource limit: a file would have grown past the limit%s on its size "
			 "(RLIMIT_FSIZE, ulimit -f).",
			 amount.s);
		return;
	}
	add_evidence(w, "The stack shows where a thread was at that moment, which need not be "
			"where the time went.");
	if (limit->resource == RESOURCE_REAL_TIME)
		conclude(w,
			 "Resource limit: a real-time thread ran past its limit%s without sleeping "
			 "(RLIMIT_RTTIME).",
			 amount.s);
	else
		conclude(w,
			 "Resource limit: the process used up its limit%s on CPU time (RLIMIT_CPU, "
			 "ulimit -t).",
			 amount.s);
}

void word_seccomp(struct wording *w)
{
	const struct finding *finding = w->finding;
	char *name __free = syscall__name(finding->refused.abi, finding->refused.nr);
	struct text call = name ? textf("%s", name) : textf("number %lld", finding->refused.nr);

	add_evidence(w, "It is system call %lld%s.", finding->refused.nr,
		     finding->refused.abi == w->f->arch->compat_audit_arch ?
			     " of the 32-bit interface" :
			     "");
	conclude(w, "Seccomp: a filter refused the system call %s%s; allow the call, or avoid it.",
		 call.s,
		 w->f->thread->flags & THREAD_DIED_ALONE ?
			 ", and killed this thread while its process went on" :
			 "");
}

void word_sent(struct wording *w)
{
	const struct culprit *culprit = &w->finding->culprit;
	const struct delivery *signal = w->f->signal;
	bool is_thread = culprit->pid == w->f->snapshot->process.pid;
	struct text name = signal_text(signal->signo);

	if (signal->code == SI_KERNEL) {
		conclude(w,
			 "Sent: its terminal sent %s, for Ctrl-\\; no instruction of the program "
			 "failed.",
			 name.s);
	} else if (!culprit->call) {
		conclude(w, "Sent: pid %u (uid %u) sent %s; no instruction of the program failed.",
			 delivery__sender_pid(signal), delivery__sender_uid(signal), name.s);
	} else if (!culprit->sender) {
		conclude(w, "Sent: the thread sent %s to itself with %s; no memory access failed.",
			 name.s, call__name(culprit->call));
	} else {
		add_evidence(w, "It was sent %s before its delivery, by uid %u.",
			     duration_text(signal->tai - culprit->tai).s, culprit->sender->uid);
		conclude(w,
			 "Sent: %s %s[%u] sent %s with %s; no instruction of the program failed.",
			 is_thread ? "thread" : "process", culprit->comm,
			 is_thread ? culprit->tid : culprit->pid, name.s,
			 call__name(culprit->call));
	}
}

void word_failed_exec(struct wording *w)
{
	add_evidence(w, "The thread was still inside its exec.");
	conclude(w,
		 "Failed exec: the kernel could not load the new program after it had dropped the "
		 "old one, so it killed the process; check the file, its interpreter and the "
		 "limits on memory.");
}

void word_unwritable_frame(struct wording *w)
{
	static const char *const states[] = { [NO_ROOM] = "has no room left",
					      [NOT_WRITABLE] = "is not writable",
					      [NOT_MAPPED] = "is not mapped",
					      [STATE_UNKNOWN] = "could not be written to" };
	const struct map_change *unmap = w->finding->culprit.change;
	const struct delivery *signal = w->f->signal;
	bool alternate = w->finding->frame.alternate;

	if (unmap)
		add_evidence(w, "Thread %s[%u] unmapped that stack %s earlier.", unmap->comm,
			     unmap->tid, duration_text(signal->tai - unmap->tai).s);
	conclude(w,
		 "Unwritable signal frame: the kernel could not deliver %s, because the %s at "
		 "0x%llx %s; the instruction is innocent.",
		 signal->prior.signo == SIGNAL_UNKNOWN ? "a signal" :
							 signal_text(signal->prior.signo).s,
		 alternate ? "alternate signal stack" : "stack",
		 alternate ? signal->altstack : signal->sp, states[w->finding->frame.state]);
}
