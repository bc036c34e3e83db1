// SPDX-License-Identifier: GPL-2.0-only
/* The stacks of a report, with their lines, inlined calls and variables. */
#include "analysis/outcome/handlers.h"
#include "analysis/report/build.h"
#include "code/cgo.h"
#include "code/source.h"
#include "code/tail-calls.h"
#include "code/unwind.h"
#include "code/variables.h"
#include "runtimes/frames.h"

/* How many frames get their variables: of one stack, and of all the other threads together. */
#define MAX_READ_FRAMES 256
#define MAX_RELATED	4

struct builder {
	struct report *report;
	const struct analysis *analysis;
	bool is_brief;
	size_t others_budget;
	struct hashmap tail_calls;
};

static struct stack copy_of(const struct stack *stack)
{
	struct stack copy = { .end = stack->end };

	vec__for_each(frame, &stack->frames) {
		struct frame *added = vec__push(&copy.frames, *frame);

		added->variables = (typeof(added->variables)){};
		vec__for_each(variable, &frame->variables)
			vec__push(&added->variables, *variable);
	}
	return copy;
}

/* @budget is NULL for a stack of an earlier time, of which memory says nothing. */
static struct stack with_source(struct builder *b, const struct stack *plain, size_t *budget)
{
	const struct view *view = &b->analysis->facts.view;
	struct stack calls = copy_of(plain), full;

	if (budget)
		stack__add_cgo_callers(&calls, view);
	if (budget && !b->is_brief)
		stack__add_tail_calls(&calls, view, &b->tail_calls);
	symbols__add_source(b->analysis->symbols, &calls,
			    b->is_brief && stack__own_frame(plain) ? module__is_runtime : NULL,
			    &full);
	vec__exit(&calls.frames);
	/* Who asks for no memory to be copied wants no values, not even those in registers. */
	if (budget && !b->is_brief && b->analysis->snapshot.space.memory.regions.nr)
		stack__read_variables(&full, view, budget, &b->report->strings);
	vec__for_each(frame, &full.frames)
		frame->role = frame__role(frame);
	return full;
}

/* The verdict went by less of it. */
static void add_own_stack(struct builder *b)
{
	const struct analysis *analysis = b->analysis;
	const struct stack *judged = &analysis->stack;
	struct stack deeper = {};

	if (judged->end == STACK_OUT_OF_MEMORY && analysis->snapshot.context.deep_end &&
	    !(analysis->snapshot.process.flags & PROCESS_COMPAT))
		unwind_thread(&analysis->facts.view, analysis__thread(analysis), &deeper);
	for (size_t i = 0; i < min(deeper.frames.nr, judged->frames.nr); i++)
		deeper.frames.at[i].role = judged->frames.at[i].role;
	b->report->stack = with_source(b, deeper.frames.nr ? &deeper : judged,
				       &(size_t){ MAX_READ_FRAMES });
	script__place(analysis__script(analysis), &b->report->stack, &b->report->script);
	vec__exit(&deeper.frames);
}

static void add_thread(struct builder *b, const struct thread *thread)
{
	const struct analysis *analysis = b->analysis;
	struct report_thread *added = vec__push(&b->report->threads,
						(struct report_thread){ thread->tid, thread->ns_tid,
									thread__name(thread) });
	const struct thread *awaited = waits__awaited(&analysis->waits, thread, &added->wait_kind);
	struct stack plain = {};

	added->crashed = !analysis__is_hang(analysis) &&
			 ending__crash_of(&analysis->ending, thread);
	added->lacks_stack = thread->deliveries.nr ? !analysis->snapshot.space.memory.regions.nr :
						     !(thread->flags & THREAD_HAS_STACK);
	added->state = thread->state <= STATE_EXITING ? thread->state : 0;
	added->syscall = report__keep(b->report,
				      syscall__name(facts__abi(&analysis->facts), thread->syscall));
	added->waits_for = awaited ? awaited->ns_tid : 0;
	if (thread == analysis__thread(analysis)) {
		added->stack = copy_of(&b->report->stack);
		added->script = copy_of(&b->report->script);
		return;
	}
	unwind_thread(&analysis->facts.view, thread, &plain);
	added->stack = with_source(b, &plain, &b->others_budget);
	script__place(scripts__of(&analysis->scripts, thread), &added->stack, &added->script);
	vec__exit(&plain.frames);
}

static void add_goroutine(struct builder *b, const struct parked_goroutine *goroutine)
{
	struct report_goroutine added = { goroutine->id,
					  .stack = with_source(b, &goroutine->stack, NULL) };
	const struct frame *own = stack__own_frame(&added.stack);

	added.call = own && own > added.stack.frames.at ? own[-1].function : NULL;
	vec__push(&b->report->goroutines, added);
}

static void add_related(struct builder *b, const char *role, const struct thread *thread,
			const struct delivery *signal)
{
	struct view view = analysis__view(b->analysis, signal->tai);
	bool is_routine = signal == b->analysis->ending.lead.routine;
	struct report_signal *related;
	struct stack plain = {};

	if (b->report->related.nr == MAX_RELATED)
		return;
	unwind_delivery(&view, signal, &plain);
	related = vec__push(&b->report->related, report_signal__of(signal));
	related->role = role;
	related->ns_tid = thread->ns_tid;
	related->stack = with_source(b, &plain, is_routine ? NULL : &(size_t){ MAX_READ_FRAMES });
	vec__exit(&plain.frames);
}

static void add_all_related(struct builder *b)
{
	const struct ending *ending = &b->analysis->ending;
	const struct chain *lead = &ending->lead;

	if (lead->routine)
		add_related(b, "routine", lead->thread, lead->routine);
	for (size_t i = 1; i < lead->nr_signals; i++) {
		if (!lead->signals[i]->trap.kind ||
		    delivery__repeats(lead->signals[i], lead->signals[i - 1],
				      b->analysis->snapshot.host.arch))
			continue;
		add_related(b, "in_handler", lead->thread, lead->signals[i]);
		break;
	}
	vec__for_each(other, &ending->others) {
		if (ending__crash_of(ending, other->thread))
			add_related(b, "other_thread", other->thread, other->signals[0]);
	}
}

void report__add_stacks(struct report *report, const struct analysis *analysis, bool is_brief)
{
	struct builder b = { report, analysis, is_brief, MAX_READ_FRAMES };

	add_own_stack(&b);
	report->cause.culprit.stack = with_source(&b, &analysis->culprit_stack, NULL);
	add_thread(&b, analysis__thread(analysis));
	vec__for_each(thread, &analysis->snapshot.threads) {
		if (thread != analysis__thread(analysis))
			add_thread(&b, thread);
	}
	vec__for_each(member, &analysis->waits.deadlock)
		vec__push(&report->deadlock, member->thread->ns_tid);
	if (is_brief)
		return;
	add_all_related(&b);
	vec__for_each(goroutine, &analysis->goroutines.list)
		add_goroutine(&b, goroutine);
	hashmap__exit(&b.tail_calls, free);
	report->source_line = report__keep(report,
					   source__line(&analysis->symbols->supplier,
							stack__headline(&report->stack, NULL)));
}
