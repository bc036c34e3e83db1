// SPDX-License-Identifier: GPL-2.0-only
/* A process that gave up by itself. */
#include <signal.h>

#include "analysis/causes/phrases.h"
#include "runtimes/exception.h"
#include "runtimes/frames.h"

enum support rule_abort(const struct facts *f, struct finding *finding)
{
	const struct delivery *signal = f->signal;
	/* The init of a pid namespace ignores its own SIGABRT. */
	bool halted = f->insn.kind == f->arch->last_resort && f->is_trap && !f->is_page_fault &&
		      frame__is(f->stack->frames.at, "abort");
	bool raised =
		signal->signo == SIGABRT && signal->code <= 0 && !facts__sender(f) &&
		((signal->flags & SIGNAL_FROM_SELF) ||
		 (facts__is_from_own_process(f) && !(f->snapshot->host.flags & HOST_NO_HISTORY)));

	if (!halted && !raised)
		return SUPPORT_NONE;
	if (heap_facts__is_double_free(&f->heap))
		finding->culprit = culprit__of_free(f, f->heap.first_of_two);
	else if (f->heap.call.has_failed && f->heap.damage.free)
		finding->culprit = culprit__of_free(f, f->heap.damage.free);
	return SUPPORT_DECISIVE;
}

/* "std::runtime_error: \"full\"". For the caller to free. */
static char *describe_exception(const struct exception *exception)
{
	const char *type = exception->type ?: "C++ exception";

	return exception->message ? xasprintf("%s: \"%s\"", type, exception->message) :
				    xstrdup(type);
}

static const char *why_terminated(const struct facts *f)
{
	struct stack full = {};
	const char *reason;

	symbols__add_source(f->view.symbols, f->stack, module__is_runtime, &full);
	reason = cxx__why_terminated(&full);
	vec__exit(&full.frames);
	return reason;
}

void word_abort(struct wording *w)
{
	const struct facts *f = w->f;
	const struct exception *exception = f->exception;
	const char *reason = why_terminated(f);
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
	    (exception->kind == EXCEPTION_UNCAUGHT && (f->abort_message || reason)))
		add_evidence(w, "The thread was handling an exception, %s.", thrown);
	if (f->abort_message)
		conclude(w, "Abort: libc said \"%s\".", f->abort_message);
	else if (reason)
		conclude(w, "Abort: %s.", reason);
	else if (exception->kind == EXCEPTION_PANIC)
		conclude_rust_panic(w, "Abort");
	else if (exception->kind == EXCEPTION_GO && exception->message)
		conclude(w, "Abort: Go gave up, with the %s \"%.600s\".", exception->type,
			 exception->message);
	else if (exception->kind == EXCEPTION_SANITIZER && exception->message)
		conclude(w, "Abort: %s reported \"%.600s\".", exception->type, exception->message);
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
