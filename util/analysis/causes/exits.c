// SPDX-License-Identifier: GPL-2.0-only
/* A runtime has found the bug, said so and exited. */
#include "analysis/causes/phrases.h"
#include "runtimes/frames.h"

static bool has_exited_with(const struct facts *f, enum exception_kind kind)
{
	return f->snapshot->nr_ended && !f->signal->signo && f->exception->kind == kind;
}

enum support rule_panic(const struct facts *f, struct finding *finding __maybe_unused)
{
	return has_exited_with(f, EXCEPTION_PANIC) || has_exited_with(f, EXCEPTION_GO) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

enum support rule_sanitizer(const struct facts *f, struct finding *finding __maybe_unused)
{
	return has_exited_with(f, EXCEPTION_SANITIZER) ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

/* " in settle", or nothing. For the caller to free. */
static char *describe_function(const struct facts *f)
{
	const struct frame *own = stack__own_frame(f->stack);

	return own && own->function && !own->is_guess ? xasprintf(" in %.200s", own->function) :
							xstrdup("");
}

void conclude_rust_panic(struct wording *w, const char *title)
{
	const struct exception *panic = w->f->exception;

	if (panic->message)
		conclude(w, "%s: Rust panicked at %s: \"%.600s\".", title, panic->place,
			 panic->message);
	else
		conclude(w,
			 "%s: Rust panicked, and the message is not in this record; look at the "
			 "program's stderr.",
			 title);
}

static void word_rust_panic(struct wording *w)
{
	add_evidence(w, "Nothing caught the panic: it unwound the first thread's whole stack, and "
			"the program exited.");
	if (w->f->stack->frames.at->is_guess)
		add_evidence(w, "The compiler has copied that line into several functions, and "
				"which of them ran is not known.");
	conclude_rust_panic(w, "Panic");
}

void word_panic(struct wording *w)
{
	const struct exception *panic = w->f->exception;
	const char *what = !strcmp(panic->type ?: "", "panic") ? "panicked" : "had a fatal error";
	char *where __free = describe_function(w->f);

	if (panic->kind == EXCEPTION_PANIC) {
		word_rust_panic(w);
		return;
	}
	add_evidence(w, "Go's runtime ended the program, and not the program's own code.");
	if (w->f->stack->frames.at->ip != w->f->ip) {
		add_evidence(w, "The stack is that of a goroutine that had not finished, and not "
				"of the one that noticed.");
		*where = '\0';
	}
	if (panic->message)
		conclude(w, "Panic: Go %s%s: \"%.600s\".", what, where, panic->message);
	else
		conclude(w,
			 "Panic: Go %s%s, and the message is not in this record; look at the "
			 "program's stderr.",
			 what, where);
}

void word_sanitizer(struct wording *w)
{
	const struct exception *report = w->f->exception;
	char *where __free = describe_function(w->f);

	if (w->f->stack->frames.at->found_by == FOUND_BY_MESSAGE)
		add_evidence(w, "The stack is the first in the sanitizer's report, and not that of "
				"the exit.");
	else
		add_evidence(w, "The sanitizer ended the program, and not the program's own code.");
	if (report->message)
		conclude(w, "Sanitizer: %s reported \"%.600s\"%s.", report->type, report->message,
			 where);
	else
		conclude(w,
			 "Sanitizer: %s ended the program%s, and its report is not in this record; "
			 "look at the program's stderr.",
			 report->type, where);
}
