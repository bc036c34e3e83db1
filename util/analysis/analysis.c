// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/analysis.h"

#include <signal.h>

#include "analysis/exits/exits.h"
#include "analysis/fault/gather.h"
#include "analysis/identity/giving-up.h"
#include "code/demangle.h"
#include "code/unwind.h"
#include "format/decode.h"
#include "runtimes/musl.h"

int analysis__open(struct analysis *analysis, struct symbols *symbols, const struct record *record,
		   const char **why)
{
	int err;

	*analysis = (struct analysis){ .symbols = symbols };
	symbols__trim(symbols);
	err = snapshot__decode(&analysis->snapshot, record, why);
	if (!err)
		analysis__settle(analysis);
	return err;
}

void analysis__exit(struct analysis *analysis)
{
	ending__exit(&analysis->ending);
	vec__exit(&analysis->stack.frames);
	vec__exit(&analysis->culprit_stack.frames);
	waits__exit(&analysis->waits);
	scripts__exit(&analysis->scripts);
	goroutines__exit(&analysis->goroutines);
	exception__exit(&analysis->exception);
	facts__exit(&analysis->facts);
	diagnosis__exit(&analysis->diagnosis);
	snapshot__exit(&analysis->snapshot);
}

static void unwind_culprit(struct analysis *analysis)
{
	const struct culprit *culprit = &analysis->diagnosis.cause.culprit;
	struct view view = analysis__view(analysis, culprit->tai);
	const struct signal_sender *sender = culprit->sender;
	struct stack *stack = &analysis->culprit_stack;

	if (culprit->change) {
		unwind_change(&view, culprit->change, stack);
	} else if (culprit->free) {
		unwind_free(&view, culprit->free, stack);
	} else if (sender && !sender->regs.known) {
		return;
	} else if (sender) {
		if (sender->pid != analysis->snapshot.process.pid)
			view.space = &sender->space;
		unwind(&view, &sender->space.memory, &sender->regs, stack);
	} else if (culprit->call) {
		unwind_delivery(&view, analysis__signal(analysis), stack);
	}
}

/* Nothing above a smashed return address can be trusted, but its function may be found below. */
static void mend_smashed_stack(struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	struct frame returner;

	analysis->stack.frames.nr = 1;
	analysis->stack.end = STACK_BAD_RETURN;
	if (f->address == f->ip &&
	    unwind__find_returner(&f->view, &analysis->stack.frames.at->regs, &returner))
		vec__push(&analysis->stack.frames, returner);
}

static void find_exception(struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);
	const struct exit_kind *kind = snapshot__exit_kind(&analysis->snapshot);
	struct exception *exception = &analysis->exception;
	struct thread_locals locals = { analysis__thread(analysis)->thread_pointer,
					analysis->snapshot.host.arch->tls_offset(1, 1) > 0 };

	if (kind && analysis__is_exit(analysis)) {
		kind->explain(&analysis->facts.view, &analysis->stack, exception);
		go__turn_to_what_is_stuck(&analysis->facts.view, &analysis->goroutines,
					  &analysis->stack);
		return;
	}
	go__find_panic(exception, &analysis->snapshot, signal, &analysis->stack);
	if (exception->kind && !signal->trap.kind)
		go__recover_message(&analysis->facts.view, analysis__thread(analysis),
				    &analysis->stack, exception);
	if (signal->signo == SIGABRT)
		sanitizer__find_report(exception, &analysis->snapshot, &analysis->stack);
	/* abort() may also end in a trap, and Rust's does on some targets. */
	if (!exception->kind)
		rust__find_panic(exception, &analysis->snapshot, &analysis->stack);
	if (!exception->kind &&
	    (signal->signo == SIGABRT || frame__is(analysis->stack.frames.at, "abort")))
		cxx__find_exception(exception, &analysis->snapshot, locals, &analysis->stack,
				    demangle_type);
}

static void find_message_in_last_words(struct analysis *analysis)
{
	struct facts *facts = &analysis->facts;

	if (analysis->diagnosis.cause.id != CAUSE_abort || facts->abort_message)
		return;
	facts->abort_message = musl__abort_message(&analysis->snapshot, &analysis->stack);
	analysis->message_is_from_stderr = facts->abort_message;
}

/* Where libc or an exception has ended the thread, the helpers only happen to be on the stack. */
static void find_helpers(struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	enum cause_id cause = analysis->diagnosis.symptom.id;

	if (cause == CAUSE_trap || (cause == CAUSE_abort && f->aborter != ABORTER_LIBC &&
				    analysis->exception.kind != EXCEPTION_UNCAUGHT))
		stack__mark_giving_up(&analysis->stack, &f->view);
}

u64 analysis__locate(struct analysis *analysis)
{
	const struct delivery *signal = analysis__signal(analysis);
	struct view view = analysis__view(analysis, signal->tai);

	if (analysis->snapshot.context.symptom && !outcome__is_crash(analysis__outcome(analysis)))
		return 0;
	/* Where such a process ends says nothing of its bug. */
	if (analysis__is_exit(analysis) || analysis__is_hang(analysis)) {
		analysis__explain(analysis, &(struct streamed_faults){});
		return signature__shown(&analysis->signature);
	}
	unwind_delivery(&view, signal, &analysis->stack);
	scripts__init(&analysis->scripts, &view, &analysis->stack);
	if (delivery__may_give_up(signal))
		stack__mark_giving_up(&analysis->stack, &view);
	return site__of(&view, signal, &analysis->stack,
			scripts__for_signature(&analysis->scripts, analysis__thread(analysis)));
}

void analysis__explain(struct analysis *analysis, const struct streamed_faults *streamed)
{
	const struct delivery *signal = analysis__signal(analysis);
	struct facts *facts = &analysis->facts;

	*facts = (struct facts){ .view = analysis__view(analysis, signal->tai),
				 .thread = analysis__thread(analysis),
				 .signal = signal,
				 .stack = &analysis->stack,
				 .streamed = streamed,
				 .waits = &analysis->waits,
				 .exception = &analysis->exception };
	unwind_delivery(&facts->view, signal, &analysis->stack);
	waits__init(&analysis->waits, &facts->view, facts->thread);
	scripts__init(&analysis->scripts, &facts->view, &analysis->stack);
	goroutines__init(&analysis->goroutines, &facts->view);
	find_exception(analysis);
	facts__gather(facts);
	diagnosis__init(&analysis->diagnosis, facts);
	analysis->diagnosis.cause.likely |= analysis->diagnosis.cause.id != CAUSE_unknown &&
					    chain__may_begin_with_routine(&analysis->ending.lead);
	if (analysis->diagnosis.symptom.id == CAUSE_smashed_return ||
	    (analysis->diagnosis.symptom.id == CAUSE_bad_signature &&
	     facts->arrival == ARRIVED_BY_RETURN))
		mend_smashed_stack(analysis);
	unwind_culprit(analysis);
	find_helpers(analysis);
	signature__init(&analysis->signature, facts, &analysis->diagnosis.symptom,
			&analysis->culprit_stack, &analysis->scripts);
	find_message_in_last_words(analysis);
}

u32 analysis__cpu(const struct analysis *analysis)
{
	const struct page_fault *fault = delivery__own_fault(analysis__signal(analysis));

	return fault ? fault->cpu : analysis__signal(analysis)->cpu;
}
