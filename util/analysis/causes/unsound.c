// SPDX-License-Identifier: GPL-2.0-only
/* What sound code cannot do: run off its end, or run without the state that it needs. */
#include "analysis/causes/names.h"
#include "runtimes/frames.h"

/* In the control block that the thread pointer leads to. */
#define CANARY_SLOT 0x28

enum support rule_missing_return(const struct facts *f, struct finding *finding)
{
	finding->likely = !f->no_return.is_sure;
	if (f->no_return.how == RAN_OFF_END)
		return SUPPORT_DECISIVE;
	return f->no_return.how == LOOPS_FOR_EVER ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_no_thread_pointer(const struct facts *f, struct finding *finding __maybe_unused)
{
	bool is_offset_alone = magnitude(f->address) < GiB;

	return f->is_page_fault && f->is_thread_relative && !f->thread->thread_pointer &&
			       is_offset_alone ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

enum support rule_missing_gil(const struct facts *f, struct finding *finding)
{
	finding->caller = stack__own_frame(f->stack);
	return f->lacks_thread_state && finding->caller ? SUPPORT_SHOWN : SUPPORT_NONE;
}

void word_missing_return(struct wording *w)
{
	const struct no_return *found = &w->f->no_return;

	add_evidence(w, "-Wreturn-type finds a missing return. A compiler may also drop the end of "
			"a function at other undefined behaviour, or at __builtin_unreachable.");
	if (found->how == LOOPS_FOR_EVER)
		conclude(w,
			 "Missing return: %s has no return, so the compiler has dropped the end of "
			 "its loop, which ran out of bounds.",
			 found->function);
	else
		conclude(w,
			 "Missing return: %s ran off its end into %s; it, or a function that it "
			 "calls, lacks a return statement.",
			 found->function, found->next ?: "the code after it");
}

void word_no_thread_pointer(struct wording *w)
{
	const struct facts *f = w->f;
	bool is_canary = f->operand->base == NO_REG && f->address == CANARY_SLOT;

	add_evidence(w, "libc sets it at the start of a program and in pthread_create. A program "
			"without libc, or a thread of a bare clone, has none.");
	conclude(w, "No thread pointer: it is 0, so the access to %s became a %s.",
		 is_canary ? "the stack protector's canary" : "a thread-local variable",
		 access_text(f).s);
}

void word_missing_gil(struct wording *w)
{
	char *name __free = frame__label(w->finding->caller);

	add_evidence(w, "That is so after Py_BEGIN_ALLOW_THREADS, in a thread that has not called "
			"PyGILState_Ensure, and while the interpreter is not running.");
	conclude(w, "Missing GIL: %s calls Python's API with no current thread state.", name);
}
