// SPDX-License-Identifier: GPL-2.0-only
/* A sanitizer exits at the bad access; or at the end, if it has found leaks or races. */
#include "analysis/exits/exits.h"
#include "base/text.h"
#include "runtimes/frames.h"
#include "runtimes/sanitizer.h"

#define MAX_REPORTER_STACK (32 * KiB)

static bool has_name_with(const struct stack *stack, const char *const *parts)
{
	vec__for_each(frame, &stack->frames) {
		if (frame->function && contains_any(frame->function, parts))
			return true;
	}
	return false;
}

static enum outcome judge(const struct view *view, const struct stack *stack)
{
	const struct frame *top = stack->frames.at;
	struct placed_image placed;
	u64 address;

	/* Its helpers fail without harm. */
	if (has_name_with(stack, LIST("StartSubprocess", "TracerThread")))
		return OUTCOME_HANDLED;
	if (top->module && sanitizer__is_library(top->module))
		return OUTCOME_EXITED;
	if (top->function)
		return strstr(top->function, "__sanitizer") ? OUTCOME_EXITED : OUTCOME_HANDLED;
	if (!symbols__place(view->symbols, top->module, &placed))
		return OUTCOME_UNDECIDED;
	return image__find_symbol(placed.image, "__sanitizer_set_report_path", &address) ?
		       OUTCOME_EXITED :
		       OUTCOME_HANDLED;
}

/* clang links its sanitizers into the program, with a malloc, a memset and so on of their own. */
static bool is_entrance(const struct view *view, const struct frame *frame)
{
	char *interceptor __free = xasprintf("__interceptor_%s", frame->function);
	struct placed_image placed;
	u64 address;

	return sanitizer__is_entrance(frame->function) ||
	       (symbols__place(view->symbols, frame->module, &placed) &&
		image__find_symbol(placed.image, interceptor, &address) &&
		address == frame->offset - frame->function_offset);
}

/* In a stripped program only the functions by which its code enters the sanitizer have names. */
static void pass_over_sanitizer(const struct view *view, struct stack *stack)
{
	const struct frame *entrance = NULL;

	vec__for_each(frame, &stack->frames) {
		if (frame->function && is_entrance(view, frame))
			entrance = frame;
		else if ((frame->function || entrance) && !frame__is_runtime(frame))
			break;
	}
	for (struct frame *frame = stack->frames.at; entrance && frame <= entrance; frame++)
		frame->role = ROLE_RUNTIME;
}

static u64 address_of(const struct view *view, const struct sanitizer_frame *frame)
{
	struct placed_image placed;

	vec__for_each(module, &view->space->modules.list) {
		if (!frame->address && !module->info.removed &&
		    !strcmp(path__base(module->path), frame->module) &&
		    symbols__place(view->symbols, module, &placed))
			return placed.bias + frame->offset;
	}
	return frame->address;
}

/* It prints an address within each call. */
static void take_reported_stack(const struct view *view, const struct sanitizer_report *report,
				struct stack *stack)
{
	struct stack reported = { .end = STACK_OUTERMOST };

	vec__for_each(line, &report->frames) {
		struct frame frame = { address_of(view, line) + 1, .found_by = FOUND_BY_MESSAGE,
				       .after_call = true };

		if (!view__is_code(view, frame.ip))
			break;
		view__name(view, vec__push(&reported.frames, frame));
	}
	if (!reported.frames.nr) {
		stack__acquit(stack);
		return;
	}
	vec__exit(&stack->frames);
	*stack = reported;
}

/* A pipe keeps only the end of the report, but its writer still points at the error's name. */
static char *find_error_on_stack(const struct view *view, const struct stack *stack)
{
	u64 start = stack->frames.at->sp,
	    size = min(stack__place(stack)->sp - start, MAX_REPORTER_STACK);

	for (u64 at = size & -WORD_SIZE; at; at -= WORD_SIZE) {
		char text[SANITIZER_ERROR_SIZE] = "";

		view__read_constant(view, memory__word(&view->space->memory, start + at), text,
				    sizeof(text) - 1);
		if (sanitizer__is_error(text))
			return xstrdup(text);
	}
	return NULL;
}

static void explain(const struct view *view, struct stack *stack, struct exception *exception)
{
	struct sanitizer_report report __cleanup(sanitizer_report__exit);

	sanitizer_report__init(&report, view->snapshot, stack);
	*exception = (struct exception){ EXCEPTION_SANITIZER, xstrdup(report.name),
					 take_string(&report.headline) };
	if (report.is_after_the_fact)
		take_reported_stack(view, &report, stack);
	pass_over_sanitizer(view, stack);
	if (!exception->message && !report.is_after_the_fact)
		exception->message = find_error_on_stack(view, stack);
}

const struct exit_kind sanitizer_exit = { judge, explain };
