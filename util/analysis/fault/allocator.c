// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/allocator.h"

#include "analysis/fault/facts.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/frames.h"

#define MAX_DEPTH 12

/* A stripped libc has no name for what its malloc() jumps to, but the caller's call has one. */
static const struct allocator_function *function_called_by(const struct facts *f,
							   const struct frame *caller)
{
	struct sliced_frame *sliced __cleanup(sliced_frame__delete) =
		sliced_frame__new(&f->view, f->stack, caller);
	char *name __free = NULL;

	if (!sliced)
		return NULL;
	name = sliced_frame__callee_name(sliced);
	return allocator_function__find(name);
}

static bool interrupted_the_allocator(const struct stack *stack, const struct frame *from)
{
	bool is_interrupted = false;

	for (const struct frame *frame = from; frame <= vec__last(&stack->frames); frame++) {
		if (frame->found_by == FOUND_BY_SIGNAL_FRAME)
			is_interrupted = true;
		is_interrupted &= frame__is_runtime(frame) ||
				  frame->module == stack->frames.at->module;
		if (is_interrupted && allocator_function__find(frame->function))
			return true;
	}
	return false;
}

struct allocator_call allocator_call__find(const struct facts *f, bool has_glibc_heap)
{
	const struct frame *first = f->stack->frames.at, *last = vec__last(&f->stack->frames),
			   *frame = first;
	bool is_libc = module__is_libc(first->module);
	struct allocator_call call = {};

	if (!first->module ||
	    (!is_libc && !(has_glibc_heap && (first->module->info.flags & MODULE_EXE))))
		return call;
	for (; frame <= last && frame < first + MAX_DEPTH && frame->module == first->module;
	     frame++) {
		call.function = allocator_function__find(frame->function);
		if (call.function || frame == last || frame[1].found_by == FOUND_BY_SIGNAL_FRAME)
			break;
	}
	if (call.function) {
		call.is_deep = frame++ != first;
		/* A program's own malloc() or new is just more of the program. */
		if (!is_libc && !frame__is_runtime(frame - 1) && !frame__is_runtime(first) &&
		    !frame__is_runtime(frame - 1 - call.is_deep))
			return (struct allocator_call){};
	} else if (is_libc && !first->function && frame <= last && frame->module != first->module) {
		call.function = function_called_by(f, frame);
		call.is_deep = frame - first > 1;
	}
	if (call.function && frame <= last && frame->after_call)
		call.caller = frame;
	call.is_reentered = call.function && interrupted_the_allocator(f->stack, frame);
	return call;
}
