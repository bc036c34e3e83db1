// SPDX-License-Identifier: GPL-2.0-only
/* Crashes in which no instruction trapped. */
#include <signal.h>

#include "analysis/causes/phrases.h"
#include "analysis/fault/history.h"
#include "model/signals.h"

#define SYS_SECCOMP_CODE 1 /* SYS_SECCOMP, which glibc's headers hide */

static bool is_from_own_process(const struct facts *f)
{
	return f->signal->code <= 0 &&
	       delivery__sender_pid(f->signal) == f->snapshot->process.ns_pid;
}

/* The other thread or process that sent the signal, if it was recorded. */
static const struct signal_sender *find_sender(const struct facts *f)
{
	const struct process *process = &f->snapshot->process;
	const struct delivery *signal = f->signal;

	vec__for_each(sender, &f->snapshot->senders) {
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
		      ((signal->flags & SIGNAL_FROM_SELF) ||
		       (is_from_own_process(f) && !(f->snapshot->host.flags & HOST_NO_HISTORY)));

	if (!halted && !raised)
		return SUPPORT_NONE;
	if (heap_facts__is_double_free(&f->heap))
		finding->culprit = culprit__of_free(f, f->heap.first_of_two);
	finding->is_exception = has_frame(f, "std::terminate") && has_frame(f, "__cxa_throw");
	return SUPPORT_DECISIVE;
}

enum support rule_out_of_memory(const struct facts *f, struct finding *finding __maybe_unused)
{
	return f->signal->signo == SIGKILL && (f->snapshot->process.flags & PROCESS_OOM_KILLED) ?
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
	return signal->code == SYS_SECCOMP_CODE && !find_sender(f) ? SUPPORT_DECISIVE :
								     SUPPORT_NONE;
}

enum support rule_sent(const struct facts *f, struct finding *finding)
{
	const struct signal_sender *sender = find_sender(f);
	const struct delivery *signal = f->signal;

	if (f->is_trap || !signal->signo)
		return SUPPORT_NONE;
	if (sender) {
		finding->culprit = (struct culprit){ sender->call,    sender->pid,  sender->tid,
						     sender->ns_tid,  sender->comm, sender->tai,
						     .sender = sender };
		return SUPPORT_DECISIVE;
	}
	if (signal->flags & SIGNAL_FROM_SELF) {
		finding->culprit = (struct culprit){ signal->send_call, f->snapshot->process.pid,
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

/* "std::runtime_error: \"full\"". For the caller to free. */
static char *describe_exception(const struct exception *exception)
{
	const char *type = exception->type ?: "C++ exception";

	return exception->message ? xasprintf("%s: \"%s\"", type, exception->message) :
				    xstrdup(type);
}

static void word_panic(struct wording *w, const struct exception *panic)
{
	if (panic->message)
		conclude(w, "Abort: Rust panicked at %s: \"%.600s\".", panic->place,
			 panic->message);
	else
		conclude(w, "Abort: Rust panicked, and the message is not in this record; look at "
			    "the program's stderr.");
}

void word_abort(struct wording *w)
{
	const struct facts *f = w->f;
	const struct exception *exception = f->exception;
	char *thrown __free = describe_exception(exception);

	if (f->is_trap)
		add_evidence(
			w,
			"The init of a pid namespace ignores its own SIGABRT, so abort() ended "
			"in `%s`.",
			f->insn.text);
	else
		add_evidence(w, "The process sent SIGABRT to itself.");
	if (exception->kind == EXCEPTION_CURRENT ||
	    (exception->kind == EXCEPTION_UNCAUGHT && f->abort_message))
		add_evidence(w, "The thread was handling an exception, %s.", thrown);
	if (f->abort_message)
		conclude(w, "Abort: libc said \"%s\".", f->abort_message);
	else if (exception->kind == EXCEPTION_PANIC)
		word_panic(w, exception);
	else if (exception->kind == EXCEPTION_UNCAUGHT && (exception->type || exception->message))
		conclude(w, "Abort: uncaught %s.", thrown);
	else if (exception->kind == EXCEPTION_UNCAUGHT)
		conclude(w, "Abort: a C++ exception was not caught; the stack shows where it was "
			    "thrown.");
	else if (f->aborter == ABORTER_PROGRAM && f->snapshot->last_words.text)
		conclude(w, "Abort: the program gave up by itself, and not through a check of "
			    "libc's; look at the caller of abort and at its last words.");
	else if (f->aborter == ABORTER_PROGRAM)
		conclude(w, "Abort: the program gave up by itself, and not through a check of "
			    "libc's; look at the caller of abort and at its stderr.");
	else if (f->aborter == ABORTER_LIBC)
		conclude(w, "Abort: libc called abort, and what it may have said is not in this "
			    "record; look at the program's stderr.");
	else
		conclude(w, "Abort: the process gave up, and whether libc said why is not known; "
			    "look at its stderr.");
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

	if (!culprit->call) {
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
