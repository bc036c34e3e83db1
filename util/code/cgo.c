// SPDX-License-Identifier: GPL-2.0-only
#include "code/cgo.h"

#include "code/unwind-go.h"
#include "code/unwind.h"
#include "model/limits.h"
#include "runtimes/go/go.h"

#define CALLBACK "runtime.cgocallback"

/* Makes @frame the caller that the frame record at @fp names. */
static bool read_record(const struct view *view, u64 fp, struct frame *frame)
{
	const struct arch *arch = view->snapshot->host.arch;
	u64 record[2];

	if (memory__read(&view->space->memory, fp, record, sizeof(record)) != sizeof(record))
		return false;
	*frame = (struct frame){ record[1], fp + sizeof(record), .found_by = FOUND_BY_CFI,
				 .after_call = true };
	registers__set(&frame->regs, arch->ip, frame->ip);
	registers__set(&frame->regs, arch->sp, frame->sp);
	registers__set(&frame->regs, arch->fp, record[0]);
	view__name(view, frame);
	return view__follows_call(view, frame->ip);
}

/* Go's table gives no registers, but C's frame pointer is saved next to the return address. */
static bool find_c_caller(const struct view *view, const struct frame *crosscall,
			  struct frame *caller)
{
	struct registers regs;
	enum go_link link;

	return go__step(view, &view->space->memory, crosscall, &(struct goroutine){}, &regs,
			&link) == CFI_STEPPED &&
	       read_record(view, regs.value[view->snapshot->host.arch->sp] - 2 * WORD_SIZE, caller);
}

/*
 * @callback changes stacks and keeps its frame pointer, so the record of its callee leads to the
 * other stack. With a link register, crosscall2 lays its frame out in another way.
 */
static void add_c_frames(struct stack *stack, const struct view *view, const struct frame *callback)
{
	struct frame crosscall, caller;
	size_t first;
	u64 fp;

	if (view->snapshot->host.arch->link != NO_REG ||
	    !memory__read_word(&view->space->memory, callback->sp - 2 * WORD_SIZE, &fp) ||
	    !read_record(view, fp, &crosscall) || !frame__is(&crosscall, "crosscall2") ||
	    !find_c_caller(view, &crosscall, &caller))
		return;
	crosscall.found_by = FOUND_BY_FRAME_POINTER;
	vec__push(&stack->frames, crosscall);
	first = stack->frames.nr;
	unwind_onward(view, &caller, stack);
	/* A panic gives the C frames up, and the runtime then writes over them from the far end. */
	for (size_t i = first; i < stack->frames.nr; i++) {
		const struct frame *frame = &stack->frames.at[i];

		if (go__is_runtime(frame->function ?: "") &&
		    !frame__is(frame, "runtime.asmcgocall"))
			stack->frames.nr = i;
	}
}

static void mark_from(struct stack *stack, size_t first)
{
	for (size_t i = first; i < stack->frames.nr; i++)
		stack->frames.at[i].is_supplement = true;
}

/* Before Go 1.21 a callback seems to return to a function's entry, and a walk ends at those. */
static bool ends_at_switch(const struct stack *stack)
{
	const struct frame *last = stack->frames.nr > 1 ? vec__last(&stack->frames) : NULL;

	return last && stack->end == STACK_OUTERMOST && frame__is(last - 1, CALLBACK) &&
	       frame__is(last, "runtime.systemstack_switch");
}

static void add_go_frames(struct stack *stack, const struct view *view)
{
	size_t nr = 0;

	while (ends_at_switch(stack) && stack->frames.nr > nr) {
		struct frame last = *vec__last(&stack->frames);

		nr = stack->frames.nr--;
		unwind_onward(view, &last, stack);
		mark_from(stack, nr);
	}
}

void stack__add_cgo_callers(struct stack *stack, const struct view *view)
{
	struct stack full = {};

	add_go_frames(stack, view);
	vec__for_each(frame, &stack->frames) {
		size_t nr = full.frames.nr + 1;

		vec__push(&full.frames, *frame);
		if (frame->after_call && nr < MAX_FRAMES && frame__is(frame, CALLBACK))
			add_c_frames(&full, view, frame);
		mark_from(&full, nr);
	}
	full.end = stack->end;
	vec__exit(&stack->frames);
	*stack = full;
}
