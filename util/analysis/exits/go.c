// SPDX-License-Identifier: GPL-2.0-only
/* Go's runtime exits with 2 on the stack of the goroutine that panicked, or of none. */
#include "analysis/exits/exits.h"
#include "base/text.h"
#include "code/unwind.h"
#include "runtimes/frames.h"
#include "runtimes/go/layout.h"

#define MAX_FATAL_MESSAGE 200

/* C that Go has called exits on the same stack. */
static enum outcome judge(const struct view *view __maybe_unused, const struct stack *stack)
{
	const struct frame *top = stack->frames.at;

	if (top->function)
		return starts_with(top->function, "runtime.exit") ? OUTCOME_EXITED :
								    OUTCOME_HANDLED;
	if (!top->module)
		return OUTCOME_UNDECIDED;
	return module__is_runtime(top->module) || stack->frames.nr > 1 ? OUTCOME_HANDLED :
									 OUTCOME_UNDECIDED;
}

/* The Go string whose header is at @address, for the caller to free; or NULL if it is no text. */
static char *string_at(const struct view *view, u64 address, size_t most)
{
	u64 start = memory__word(&view->space->memory, address);
	u64 size = min(memory__word(&view->space->memory, address + WORD_SIZE), most);
	char *text __free = xzalloc(size + 1);

	if (!size || view__read_constant(view, start, text, size) != size || strlen(text) != size)
		return NULL;
	for (const char *at = text; *at; at++) {
		if ((u8)*at < ' ' && *at != '\n' && *at != '\t')
			return NULL;
	}
	return take_string(&text);
}

static char *read_panic_value(const struct view *view, u64 panic)
{
	for (u64 at = panic + GO_PANIC_VALUE_FIRST; at <= panic + GO_PANIC_VALUE_LAST;
	     at += WORD_SIZE) {
		u64 type = memory__word(&view->space->memory, at);
		u8 kind;

		if (view__read_constant(view, type + GO_TYPE_KIND, &kind, 1) &&
		    (kind & GO_KIND_MASK) == GO_KIND_STRING)
			return string_at(view, memory__word(&view->space->memory, at + WORD_SIZE),
					 GO_MAX_MESSAGE);
	}
	return NULL;
}

/* throw() keeps its argument in its frame, for a closure that prints it. */
static char *read_fatal_error(const struct view *view, const struct stack *stack)
{
	for (const struct frame *frame = stack->frames.at; frame < vec__last(&stack->frames);
	     frame++) {
		if (!frame__is(frame, "runtime.throw") && !frame__is(frame, "runtime.fatal"))
			continue;
		for (u64 at = frame->sp; at - frame->sp < min(frame[1].sp - frame->sp, KiB);
		     at += WORD_SIZE) {
			bool may_be_size = memory__word(&view->space->memory, at + WORD_SIZE) <
					   MAX_FATAL_MESSAGE;
			char *text = may_be_size ? string_at(view, at, MAX_FATAL_MESSAGE) : NULL;

			if (text)
				return text;
		}
	}
	return NULL;
}

void go__recover_message(const struct view *view, const struct thread *thread,
			 const struct stack *stack, struct exception *exception)
{
	if (!exception->message && stack__has(stack, "runtime.fatalthrow"))
		exception->message = read_fatal_error(view, stack);
	else if (!exception->message && thread->goroutine.panic)
		exception->message = read_panic_value(view, thread->goroutine.panic);
}

/* Where a deferred function has panicked again, as a test's does, the first panic is the bug. */
static void pass_over_later_panics(struct stack *stack)
{
	bool is_later = false;

	vec__for_each_reverse(frame, &stack->frames) {
		if (is_later && !frame__is_runtime(frame))
			frame->role = ROLE_SUPPORT;
		is_later |= frame__is(frame, "runtime.gopanic");
	}
}

/* A test that waits for its subtests, or for its turn, is not the one that hangs. */
static int rank_of(const struct stack *stack)
{
	if (!stack__own_frame(stack))
		return 0;
	return 1 + (stack__has(stack, "testing.tRunner") &&
		    !stack__has(stack, "testing.(*T).Run") &&
		    !stack__has(stack, "testing.(*T).Parallel"));
}

static void keep_better(struct stack *best, const struct stack *other)
{
	if (rank_of(other) <= rank_of(best))
		return;
	best->frames.nr = 0;
	best->end = other->end;
	vec__for_each(frame, &other->frames)
		vec__push(&best->frames, *frame);
}

void go__turn_to_what_is_stuck(const struct view *view, const struct goroutines *goroutines,
			       struct stack *stack)
{
	if (!stack__has(stack, "runtime.checkdead") &&
	    !stack__has(stack, "testing.(*M).startAlarm.func1"))
		return;
	vec__for_each(goroutine, &goroutines->list)
		keep_better(stack, &goroutine->stack);
	snapshot__for_each_other(thread, view->snapshot) {
		struct stack running = {};

		unwind_thread(view, thread, &running);
		keep_better(stack, &running);
		vec__exit(&running.frames);
	}
}

static void explain(const struct view *view, struct stack *stack, struct exception *exception)
{
	const struct thread *thread = view->snapshot->threads.at;

	go__find_panic(exception, view->snapshot, thread__end(thread), stack);
	exception->kind = EXCEPTION_GO;
	go__recover_message(view, thread, stack, exception);
	pass_over_later_panics(stack);
}

const struct exit_kind go_exit = { judge, explain };
