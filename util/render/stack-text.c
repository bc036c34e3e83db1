// SPDX-License-Identifier: GPL-2.0-only
#include "render/stack-text.h"

#include "runtimes/frames.h"
#include "runtimes/script.h"

#define MAX_NAME_WIDTH 52
#define MAX_PERIOD     32
#define MIN_ROUNDS     3
#define FOLDED_NAMES   3
#define MAX_LINES      40

#define VARIABLES_COLUMN (BODY_COLUMN + 2)
#define FEW_LINES	 6

static bool is_same_call(const struct frame *a, const struct frame *b)
{
	return a->ip == b->ip && a->offset == b->offset && a->line == b->line &&
	       (a->function ? frame__is(b, a->function) : !b->function);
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
	if (frame->found_by == FOUND_BY_TAIL_CALL)
		return " (tail call)";
	if (frame->found_by == FOUND_BY_FRAME_POINTER)
		return " (by frame pointer)";
	if (frame->found_by == FOUND_BY_MESSAGE && frame->is_guess)
		return " (one of several)";
	if (frame->found_by == FOUND_BY_SCAN)
		return frame->is_guess ? " (scanned, unsure)" : " (scanned)";
	return frame->found_by == FOUND_BY_DEAD_FRAME ? " (had just returned)" : "";
}

/* One without a function has its module in its label, and the program's lines need none. */
static bool names_its_module(const struct frame *frame)
{
	return frame->function && frame->module &&
	       !(frame->file && (frame->module->info.flags & MODULE_EXE));
}

/* Leaves the line open. */
static void put_frame(struct page *page, const struct frame *frame, size_t name_width)
{
	char *name __free = frame__label_within(frame, page->verbose ? ~0UL : name_width);
	const struct interpreter *interpreter = interpreter__find(frame->language);
	struct buffer where __buffer = {};

	if (frame->file)
		buffer__printf(&where, frame->line ? "%s:%u" : "%s", path__base(frame->file),
			       frame->line);
	if (names_its_module(frame) && !page->verbose)
		buffer__printf(&where, "%s%s", frame->file ? " in " : "",
			       path__base(frame->module->path));
	buffer__puts(&where, doubt_of(frame));
	if (frame->language)
		buffer__printf(&where, "%s(%s)", where.size ? " " : "",
			       interpreter ? interpreter->title : frame->language);
	if (page->verbose && !frame->language)
		buffer__printf(&where, "  %s%s",
			       frame->is_scrubbed ? "" : textf("0x%llx ", frame->ip).s,
			       frame->module ? frame->module->path : "");
	if (page->verbose && frame->file)
		buffer__printf(&where, "  %s", frame->file);
	page__tab(page, BODY_COLUMN);
	page__put_cut(page, STYLE_PLAIN, name, BODY_COLUMN + name_width);
	page__tab(page, BODY_COLUMN + name_width + 2);
	page__put_cut(page, STYLE_FAINT, buffer__string(&where), 0);
}

static void put_all_variables(struct page *page, const struct frame *frame)
{
	vec__for_each(variable, &frame->variables) {
		page__tab(page, VARIABLES_COLUMN);
		page__put(page, STYLE_PLAIN, "%s = ", variable->name);
		if (variable->value)
			page__put(page, STYLE_PLAIN, "%s", variable->value);
		else
			page__put(page, STYLE_FAINT, "<%s>",
				  variable->is_not_copied ? "not copied" : "optimised out");
		page__newline(page);
	}
}

/* Those that are known, as many to a line as fit. */
static void put_few_variables(struct page *page, const struct frame *frame)
{
	size_t lines = 0, left_out = 0;

	vec__for_each(variable, &frame->variables) {
		char *text __free = NULL;

		if (!variable->value)
			continue;
		text = xasprintf("%s = %s", variable->name, variable->value);
		if (lines && !left_out && page->column + 2 + strlen(text) <= page__width(page)) {
			page__put(page, STYLE_PLAIN, ", %s", text);
		} else if (lines == FEW_LINES) {
			left_out++;
		} else {
			if (lines++)
				page__newline(page);
			page__tab(page, VARIABLES_COLUMN);
			page__put_cut(page, STYLE_PLAIN, text, 0);
		}
	}
	if (left_out) {
		page__newline(page);
		page__tab(page, VARIABLES_COLUMN);
		page__put(page, STYLE_FAINT, "... %zu more (-v)", left_out);
	}
	if (lines)
		page__newline(page);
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

/* How many of the runtimes' frames at @at go on one line; 0 if too few to be worth it. */
static size_t count_plumbing(const struct stack *stack, size_t at)
{
	size_t end = at;

	/* A signal's frame, and the one that it interrupted, are always worth a line. */
	while (end < stack->frames.nr && frame__is_plumbing(&stack->frames.at[end]) &&
	       stack->frames.at[end].found_by != FOUND_BY_SIGNAL_FRAME &&
	       (end + 1 == stack->frames.nr ||
		stack->frames.at[end + 1].found_by != FOUND_BY_SIGNAL_FRAME))
		end++;
	return end - at > 1 ? end - at : 0;
}

/* The outermost names, which say what the program had called. */
static void put_plumbing(struct page *page, const struct frame *frames, size_t nr)
{
	const char *names[FOLDED_NAMES];
	struct buffer text __buffer = {};
	size_t nr_names = 0, room = page__width(page) -
				    min(page__width(page),
					BODY_COLUMN + sizeof("(1000 frames of the runtime: )"));

	for (size_t i = nr; i-- && nr_names < FOLDED_NAMES;) {
		const char *name = frames[i].function;

		if (!name || (nr_names && !strcmp(name, names[nr_names - 1])))
			continue;
		if (nr_names && strlen(name) + 3 > room)
			break;
		room -= min(room, strlen(name) + 3);
		names[nr_names++] = name;
	}
	buffer__printf(&text, "(%zu frames of the runtime", nr);
	for (size_t i = nr_names; i--;)
		buffer__printf(&text, "%s%s", i + 1 == nr_names ? ": " : " < ", names[i]);
	buffer__putc(&text, ')');
	page__tab(page, BODY_COLUMN);
	page__put_cut(page, STYLE_FAINT, buffer__string(&text), 0);
	page__newline(page);
}

static size_t width_of_names(const struct page *page, const struct stack *stack, bool folds,
			     bool keeps_first)
{
	size_t width = 0;

	for (size_t at = 0; at < stack->frames.nr; at++) {
		size_t nr_folded = folds && (at || !keeps_first) ? count_plumbing(stack, at) : 0;
		char *name __free = frame__label(&stack->frames.at[at]);

		if (nr_folded)
			at += nr_folded - 1;
		else
			width = max(width, strlen(name));
	}
	return min(width, MAX_NAME_WIDTH * page__width(page) / PAGE_WIDTH);
}

static void quote_source(struct page *page, const struct frame *frame, const struct frame *headline)
{
	page__quote(page, frame->file, frame->line,
		    headline && is_same_call(frame, headline) && frame->sp == headline->sp);
}

static void put_frames(struct page *page, const struct stack *stack,
		       const struct stack_notes *notes)
{
	const char *instruction = notes->instruction;
	bool folds = !page->verbose && stack__own_frame(stack);
	size_t width = width_of_names(page, stack, folds, instruction), lines = 0, at = 0;

	while (at < stack->frames.nr && (page->verbose || lines < MAX_LINES)) {
		size_t rounds, period = page->verbose ? 0 : find_cycle(stack, at, &rounds);
		size_t nr_folded = folds && !period && (at || !instruction) ?
					   count_plumbing(stack, at) :
					   0;

		if (nr_folded) {
			put_plumbing(page, &stack->frames.at[at], nr_folded);
			at += nr_folded;
			lines++;
			continue;
		}
		for (size_t i = 0; i < max(period, 1); i++, lines++) {
			put_frame(page, &stack->frames.at[at + i], width);
			if (instruction && !lines)
				put_instruction(page, instruction);
			page__newline(page);
			if (notes->headline && page->verbose)
				put_all_variables(page, &stack->frames.at[at + i]);
			else if (notes->headline && notes->headline->variables.at ==
							    stack->frames.at[at + i].variables.at)
				put_few_variables(page, notes->headline);
			quote_source(page, &stack->frames.at[at + i], notes->headline);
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

void stack__merge(struct stack *merged, const struct stack *native, const struct stack *script,
		  bool whole)
{
	const struct frame *next = script->frames.at;
	size_t left = script->frames.nr;

	*merged = (struct stack){ .end = native->end };
	for (size_t i = 0; i <= native->frames.nr; i++) {
		for (; left && next->nr_outer >= native->frames.nr - i; left--, next++)
			vec__push(&merged->frames, *next)->function = next->function ?: "?";
		if (i < native->frames.nr && (whole || !native->frames.at[i].only_interprets))
			vec__push(&merged->frames, native->frames.at[i]);
	}
}

void stack__to_text(struct page *page, const struct stack *stack, struct stack_notes notes)
{
	struct stack merged;

	stack__merge(&merged, stack, notes.script ?: &(struct stack){}, page->verbose);
	put_frames(page, &merged, &notes);
	vec__exit(&merged.frames);
}
