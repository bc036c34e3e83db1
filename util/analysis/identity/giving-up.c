// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/identity/giving-up.h"

#include "analysis/identity/call-site.h"
#include "base/text.h"
#include "code/linkage.h"
#include "runtimes/frames.h"

#define MAX_HELPERS	  16
#define LONG_RUN	  3
#define MAX_FUNCTION_SIZE (16 * KiB)
#define MAX_PARTS	  8 /* of one function, with those that it ends by jumping to */

struct sweep {
	const struct view *view;
	struct placed_image placed;
	struct code_range parts[MAX_PARTS];
	size_t nr;
	bool is_closed; /* to more parts */
};

static bool add_part(struct sweep *s, u64 address)
{
	struct code_range *part = s->parts;

	for (; part < s->parts + s->nr; part++) {
		if (address >= part->start && address < part->end)
			return true;
	}
	if (s->is_closed || s->nr == MAX_PARTS ||
	    !image__function_range(s->placed.image, address, part))
		return false;
	s->nr++;
	return part->end - part->start <= MAX_FUNCTION_SIZE;
}

/* An indirect jump is a switch in the function itself, and a way out in a stub that it jumps to. */
static bool has_way_out(struct sweep *s, const struct code_range *part)
{
	u8 *code __free = xzalloc(part->end - part->start);
	size_t size = image__read(s->placed.image, part->start, code, part->end - part->start);
	struct stack_effect effect;

	for (size_t at = 0; at < size; at += effect.length) {
		if (!s->view->snapshot->host.arch->decode_stack_effect(
			    &effect, code + at, size - at, part->start + at) ||
		    effect.flow == FLOW_RETURN)
			return true;
		if (effect.flow != FLOW_JUMP && effect.flow != FLOW_BRANCH)
			continue;
		if (effect.target ? !add_part(s, effect.target) : part != s->parts || s->is_closed)
			return true;
	}
	return !size;
}

/* Whether every way from the function's entry comes to the call that it is in. */
static bool always_calls(struct sweep s, const struct frame *frame)
{
	s.parts->end = frame->offset;
	s.is_closed = true;
	return frame->after_call && !has_way_out(&s, s.parts);
}

/* A compiler that has not been told that the callee never returns leaves a way out after it. */
static bool never_returns(const struct frame *frame, const struct view *view, bool callee_does_not)
{
	struct sweep s = { view };

	if (!symbols__place(view->symbols, frame->module, &s.placed) ||
	    !add_part(&s, frame->offset - frame->after_call))
		return false;
	if (callee_does_not && always_calls(s, frame))
		return true;
	for (size_t i = 0; i < s.nr; i++) {
		if (has_way_out(&s, &s.parts[i]))
			return false;
	}
	return true;
}

/* These also serve messages that are not fatal, and so can return. */
static bool is_known_helper(const char *name)
{
	return contains_any(name, LIST("LogMessage::", "LogMessageFatal::", "CheckError::",
				       "QMessageLogger::fatal")) ||
	       starts_with_any(name, LIST("g_log", "g_assertion_message", "qt_assert"));
}

/* The cold part of a function is often just its call of abort(), whatever the rest does. */
static bool is_named_as_helper(const struct frame *frame)
{
	const char *last = find_last(frame->function, "::") ?: frame->function;

	if (frame->symbol && strstr(frame->symbol, ".cold"))
		return false;
	for (const char *const *word = LIST("abort", "assert", "bail", "die", "fail", "fatal",
					    "panic", "unreachable");
	     *word; word++) {
		if (strcasestr(last, *word))
			return true;
	}
	return false;
}

void stack__mark_giving_up(struct stack *stack, const struct view *view)
{
	struct frame *outermost = NULL;
	bool is_unbroken = true;
	size_t nr_seen = 0;

	vec__for_each(frame, &stack->frames) {
		if (frame__is_runtime(frame))
			continue;
		if (nr_seen++ == MAX_HELPERS || frame->is_guess ||
		    frame->found_by == FOUND_BY_SIGNAL_FRAME)
			break;
		if (frame->own_name && is_known_helper(frame->function)) {
			outermost = frame;
			is_unbroken = true;
		} else if (is_unbroken && frame->own_name && is_named_as_helper(frame) &&
			   never_returns(frame, view, true)) {
			/* A function that only has such a name may itself be the check. */
			if (frame != vec__last(&stack->frames) &&
			    call__passes_text(frame + 1, view))
				outermost = frame;
		} else {
			is_unbroken = false;
		}
	}
	for (struct frame *frame = stack->frames.at; outermost && frame <= outermost; frame++) {
		if (!frame__is_runtime(frame))
			frame->role = ROLE_GIVING_UP;
	}
}

struct stack stack__from_last_helper(const struct stack *stack)
{
	struct stack rest = *stack;

	vec__for_each(frame, &stack->frames) {
		if (frame->role != ROLE_GIVING_UP)
			continue;
		rest.frames.at = frame;
		rest.frames.nr = stack->frames.nr - (frame - stack->frames.at);
	}
	return rest;
}

/* With neither a name nor an unwind table, its function has no known bounds. */
static bool is_shapeless(const struct frame *frame, const struct view *view)
{
	struct sweep s = { view };

	return symbols__place(view->symbols, frame->module, &s.placed) &&
	       !image__function_range(s.placed.image, frame->offset - frame->after_call, s.parts);
}

size_t stack__count_doomed(const struct stack *stack, const struct view *view, size_t slack)
{
	size_t nr_seen = 0, run = 0, end = 0;

	vec__for_each(frame, &stack->frames) {
		if (frame__is_runtime(frame))
			continue;
		/* A small program may be doomed all through, and what starts it is no helper. */
		if (frame == vec__last(&stack->frames) && stack->end == STACK_OUTERMOST)
			return run > LONG_RUN && !stack__place(stack)->own_name ? end : 0;
		if (nr_seen++ == MAX_HELPERS + slack)
			break;
		if (never_returns(frame, view, run)) {
			run++;
			end = nr_seen;
		} else if ((run || nr_seen > slack) && !is_shapeless(frame, view)) {
			break;
		}
	}
	return run >= LONG_RUN ? end : 0;
}
