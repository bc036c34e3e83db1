// SPDX-License-Identifier: GPL-2.0-only
#include "ui/stack-text.h"

#define MAX_NAME_WIDTH 52
#define MAX_PERIOD     32
#define MIN_ROUNDS     3
#define MAX_LINES      40

static bool is_same_call(const struct frame *a, const struct frame *b)
{
	return a->ip == b->ip && a->function == b->function && a->line == b->line;
}

/* The shortest run of frames at @at that repeats enough to fold. Returns its length, or 0. */
static size_t find_cycle(const struct stack *stack, size_t at, size_t *rounds)
{
	const struct frame *frames = stack->frames.at + at;
	size_t left = stack->frames.nr - at;

	for (size_t period = 1; period <= MAX_PERIOD && period * MIN_ROUNDS <= left; period++) {
		size_t end = period;

		while (end < left && is_same_call(&frames[end], &frames[end - period]))
			end++;
		*rounds = end / period;
		if (*rounds >= MIN_ROUNDS)
			return period;
	}
	return 0;
}

static const char *doubt_of(const struct frame *frame)
{
	if (frame->inlined)
		return " (inlined)";
	if (frame->found_by == FOUND_BY_FRAME_POINTER)
		return " (by frame pointer)";
	return frame->found_by == FOUND_BY_DEAD_FRAME ? " (had just returned)" : "";
}

/* Leaves the line open. */
static void put_frame(struct page *page, const struct frame *frame, size_t name_width)
{
	char *name __free = frame__label(frame);
	struct buffer where __buffer = {};

	if (frame->file)
		buffer__printf(&where, frame->line ? "%s:%u" : "%s", path__base(frame->file),
			       frame->line);
	else if (frame->function && frame->module)
		buffer__puts(&where, path__base(frame->module->path));
	buffer__puts(&where, doubt_of(frame));
	if (page->verbose)
		buffer__printf(&where, "  0x%llx %s", frame->ip,
			       frame->module ? frame->module->path : "");
	page__tab(page, BODY_COLUMN);
	page__put_cut(page, STYLE_PLAIN, name, BODY_COLUMN + name_width);
	page__tab(page, BODY_COLUMN + name_width + 2);
	page__put_cut(page, STYLE_FAINT, buffer__string(&where), 0);
}

static void put_instruction(struct page *page, const char *instruction)
{
	if (page->column + 3 + strlen(instruction) > page__width(page)) {
		page__newline(page);
		page__tab(page, BODY_COLUMN - 1);
	}
	page__put(page, STYLE_PLAIN, "   ");
	page__put_cut(page, STYLE_PLAIN, instruction, 0);
}

static void put_note(struct page *page, const char *note)
{
	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_FAINT, "%s", note);
	page__newline(page);
}

void stack__to_text(struct page *page, const struct stack *stack, const char *instruction)
{
	size_t width = 0, lines = 0, at = 0;

	vec__for_each(frame, &stack->frames) {
		char *name __free = frame__label(frame);

		width = max(width, strlen(name));
	}
	width = min(width, MAX_NAME_WIDTH * page__width(page) / PAGE_WIDTH);
	while (at < stack->frames.nr && (page->verbose || lines < MAX_LINES)) {
		size_t rounds, period = page->verbose ? 0 : find_cycle(stack, at, &rounds);

		for (size_t i = 0; i < max(period, 1); i++, lines++) {
			put_frame(page, &stack->frames.at[at + i], width);
			if (instruction && !lines)
				put_instruction(page, instruction);
			page__newline(page);
		}
		if (period)
			put_note(page, textf("... the last %s, %zu more times",
					     count_text(period, "frame", "frames").s, rounds - 1)
					       .s);
		at += period ? period * rounds : 1;
	}
	if (at < stack->frames.nr)
		put_note(page, textf("... %zu more frames (-v)", stack->frames.nr - at).s);
	else if (stack->end != STACK_OUTERMOST)
		put_note(page, "...");
}
