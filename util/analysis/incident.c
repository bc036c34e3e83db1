// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/incident.h"

#include <signal.h>

#include "analysis/giving-up.h"
#include "format/decode.h"
#include "runtimes/frames.h"
#include "runtimes/musl.h"
#include "symbols/demangle.h"
#include "symbols/unwind.h"

const char *incident__open(struct incident *incident, struct symbols *symbols,
			   const struct record *record)
{
	const char *problem;

	*incident = (struct incident){ .symbols = symbols };
	symbols__trim(symbols);
	problem = crash__decode(&incident->crash, record);
	if (!problem)
		ending__settle(&incident->ending, &incident->crash, symbols);
	return problem;
}

void incident__exit(struct incident *incident)
{
	crash__exit(&incident->crash);
	ending__exit(&incident->ending);
	vec__exit(&incident->stack.frames);
	vec__exit(&incident->culprit_stack.frames);
	peers__exit(&incident->peers);
	scripts__exit(&incident->scripts);
	exception__exit(&incident->exception);
	facts__exit(&incident->facts);
	diagnosis__exit(&incident->diagnosis);
}

static void unwind_culprit(struct incident *incident)
{
	const struct culprit *culprit = &incident->diagnosis.cause.culprit;
	struct view view = incident__view(incident, culprit->tai);
	const struct signal_sender *sender = culprit->sender;
	struct stack *stack = &incident->culprit_stack;

	if (culprit->change) {
		unwind_change(&view, culprit->change, stack);
	} else if (culprit->free) {
		unwind_free(&view, culprit->free, stack);
	} else if (sender) {
		if (sender->pid != incident->crash.process.pid)
			view.space = &sender->space;
		unwind(&view, &sender->space, &sender->regs, stack);
	} else if (culprit->call) {
		unwind_delivery(&view, incident__signal(incident), stack);
	}
}

/* Nothing above a smashed return address can be trusted, but its function may be found below. */
static void mend_smashed_stack(struct incident *incident)
{
	const struct facts *f = &incident->facts;
	struct frame returner;

	incident->stack.frames.nr = 1;
	incident->stack.end = STACK_BAD_RETURN;
	if (f->address == f->ip && unwind__find_returner(&f->view, f->sp, &returner))
		vec__push(&incident->stack.frames, returner);
}

static void find_exception(struct incident *incident)
{
	const struct delivery *signal = incident__signal(incident);
	struct exception *exception = &incident->exception;
	struct thread_locals locals = { incident__thread(incident)->thread_pointer,
					incident->crash.host.arch->tls_offset(1, 1) > 0 };

	go__find_panic(exception, &incident->crash, signal, &incident->stack);
	/* abort() may also end in a trap, and Rust's does on some targets. */
	if (!exception->kind)
		rust__find_panic(exception, &incident->crash, &incident->stack);
	if (!exception->kind &&
	    (signal->signo == SIGABRT || frame__is(incident->stack.frames.at, "abort")))
		cxx__find_exception(exception, &incident->crash, locals, &incident->stack,
				    demangle_type);
}

static void find_message_in_last_words(struct incident *incident)
{
	struct facts *facts = &incident->facts;

	if (incident->diagnosis.cause.id != CAUSE_abort || facts->abort_message)
		return;
	facts->abort_message = musl__abort_message(&incident->crash, &incident->stack);
	incident->message_is_hearsay = facts->abort_message;
}

/* Where libc or an exception has ended the thread, the helpers only happen to be on the stack. */
static void find_helpers(struct incident *incident)
{
	const struct facts *f = &incident->facts;
	enum cause_id cause = incident->diagnosis.symptom.id;

	if (cause == CAUSE_trap || (cause == CAUSE_abort && f->aborter != ABORTER_LIBC &&
				    incident->exception.kind != EXCEPTION_UNCAUGHT))
		stack__mark_giving_up(&incident->stack, &f->view);
}

u64 incident__locate(struct incident *incident)
{
	const struct delivery *signal = incident__signal(incident);
	struct view view = incident__view(incident, signal->tai);

	unwind_delivery(&view, signal, &incident->stack);
	scripts__init(&incident->scripts, &view, &incident->stack);
	if (delivery__may_give_up(signal))
		stack__mark_giving_up(&incident->stack, &view);
	return site__of(&view, signal, &incident->stack, incident__script(incident));
}

void incident__explain(struct incident *incident, const struct streamed_faults *streamed)
{
	const struct delivery *signal = incident__signal(incident);
	struct facts *facts = &incident->facts;

	*facts = (struct facts){ .view = incident__view(incident, signal->tai),
				 .thread = incident__thread(incident),
				 .signal = signal,
				 .stack = &incident->stack,
				 .streamed = streamed,
				 .peers = &incident->peers,
				 .exception = &incident->exception };
	unwind_delivery(&facts->view, signal, &incident->stack);
	peers__init(&incident->peers, &facts->view, &incident->ending);
	scripts__init(&incident->scripts, &facts->view, &incident->stack);
	find_exception(incident);
	facts__gather(facts);
	diagnosis__init(&incident->diagnosis, facts);
	if (incident->diagnosis.cause.id == CAUSE_smashed_return ||
	    (incident->diagnosis.cause.id == CAUSE_bad_signature &&
	     facts->arrival == ARRIVED_BY_RETURN))
		mend_smashed_stack(incident);
	unwind_culprit(incident);
	find_helpers(incident);
	signature__init(&incident->signature, facts, &incident->diagnosis.symptom,
			&incident->culprit_stack, &incident->scripts);
	find_message_in_last_words(incident);
}

char *incident__name_place(const struct incident *incident)
{
	const struct script *script = incident__script(incident);
	struct frame scripted = script__as_frame(script, script__own_frame(script));

	return frame__label(stack__subject(&incident->stack, &scripted));
}

u32 incident__cpu(const struct incident *incident)
{
	const struct page_fault *fault = delivery__own_fault(incident__signal(incident));

	return fault ? fault->cpu : incident__signal(incident)->cpu;
}
