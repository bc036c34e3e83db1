// SPDX-License-Identifier: GPL-2.0-only
#include "render/chase-text.h"

#include "render/report-text.h"
#include "render/stack-text.h"

#define MAX_COMMAND 240

static void put_stack(struct page *page, const char *label, struct stack stack)
{
	if (!stack.frames.nr)
		return;
	/* Only the crash's own stack needs to say that it was cut short. */
	stack.end = STACK_OUTERMOST;
	page__label(page, label);
	stack__to_text(page, &stack, (struct stack_notes){});
}

static bool is_same_place(const struct stack *a, const struct stack *b)
{
	return a->frames.nr && b->frames.nr && a->frames.at->offset == b->frames.at->offset &&
	       a->frames.at->line == b->frames.at->line;
}

void report__put_guilty(struct page *page, const struct report *report)
{
	const struct report_guilty *guilty = &report->cause.guilty;
	char *source __free = xstrdup(guilty->source_line ?: "");
	struct buffer line __buffer = {};

	put_stack(page, "Last writer", report->cause.last_writer);
	if (!guilty->is_known)
		return;
	tabs_to_spaces(source);
	buffer__puts(&line, guilty->function ?: "?");
	if (guilty->file)
		buffer__printf(&line, "  %s:%u", path__base(guilty->file), guilty->line);
	if (*source && !report__is_quoted(page, report))
		buffer__printf(&line, "   %s", source);
	page__label(page, "Guilty");
	page__tab(page, BODY_COLUMN);
	page__wrap(page, STYLE_STRONG, buffer__string(&line));
	page__quote(page, guilty->file, guilty->line, true);
	if (guilty->stack.frames.nr > 1 && !is_same_place(&guilty->stack, &guilty->freed) &&
	    !is_same_place(&guilty->stack, &guilty->allocated) &&
	    !is_same_place(&guilty->stack, &report->stack))
		put_stack(page, "Called from",
			  (struct stack){
				  { guilty->stack.frames.at + 1, guilty->stack.frames.nr - 1 } });
	put_stack(page, "Allocated in", guilty->allocated);
	put_stack(page, "Freed in", guilty->freed);
	page__newline(page);
}

void report__put_next(struct page *page, const struct report *report)
{
	const struct report_cause *cause = &report->cause;
	struct buffer command __buffer = {};

	if (!cause->lead)
		return;
	page__put_part(page, "Lead", "%s", cause->lead);
	if (cause->is_chased)
		return;
	vec__for_each(argument, &report->process.arguments.list) {
		buffer__putc(&command, ' ');
		buffer__put_shell_word(&command, *argument);
	}
	page__label(page, "Next");
	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_PLAIN, "To find the line that did it:");
	page__newline(page);
	page__tab(page, BODY_COLUMN);
	page__put(page, STYLE_STRONG, "segvmon chase --%s",
		  command.size && command.size < MAX_COMMAND ? buffer__string(&command) :
							       " COMMAND");
	page__newline(page);
}
