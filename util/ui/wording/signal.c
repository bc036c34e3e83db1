// SPDX-License-Identifier: GPL-2.0-only
/* Words for the crashes in which no instruction trapped, and for those that nothing explains. */
#include <signal.h>

#include "model/signals.h"
#include "ui/wording/phrases.h"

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
	else if (f->aborter == ABORTER_PROGRAM && f->crash->last_words.text)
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
	const struct process_context *context = &w->f->crash->context;
	const char *own = context->limit_levels_up == IN_OTHER_HIERARCHY ?
				  NULL :
				  w->f->crash->process.cgroup;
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
	bool is_thread = culprit->pid == w->f->crash->process.pid;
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
		 signal_text(signal->prior.signo).s, alternate ? "alternate signal stack" : "stack",
		 alternate ? signal->altstack : signal->sp, states[w->finding->frame.state]);
}

void word_unknown(struct wording *w)
{
	const struct facts *f = w->f;
	const struct delivery *signal = f->signal;

	if (signal->trap.fault.reason == FAULT_PROTECTION_KEY)
		conclude(w, "A protection key forbade the %s.", access_text(f).s);
	else if (f->is_trap && !f->is_page_fault && f->insn.kind == INSN_PRIVILEGED)
		conclude(w, "The program ran `%s`, which only the kernel may.", f->insn.text);
	else if (signal->signo == SIGILL && f->is_trap && f->code_len && !f->insn.valid)
		conclude(w,
			 "The bytes at 0x%llx are no instruction that segvmon knows: the code may "
			 "be damaged, or the program may have jumped into data.",
			 f->ip);
	else if (signal->trap.kind == TRAP_AFTER_BRANCH)
		conclude(w,
			 "The CPU refused `%s` just after an indirect branch. It does that where "
			 "branch targets are checked (BTI), and this is not marked as one.",
			 f->insn.text);
	else if (!f->is_trap)
		conclude(w, "Unknown: the kernel sent %s, and no instruction trapped.",
			 signal_text(signal->signo).s);
	else if (f->has_address)
		conclude(w, "Unknown: the %s failed, and the evidence does not say why.",
			 access_text(f).s);
	else
		conclude(
			w,
			"Unknown: the CPU refused the instruction at 0x%llx, and the evidence does "
			"not say why.",
			f->ip);
}
