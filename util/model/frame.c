// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "model/frame.h"

const char *const found_by_names[] = {
	[FOUND_BY_REGISTERS] = "registers",
	[FOUND_BY_CFI] = "cfi",
	[FOUND_BY_SIGNAL_FRAME] = "signal_frame",
	[FOUND_BY_RETURN_ADDRESS] = "return_address",
	[FOUND_BY_FRAME_POINTER] = "frame_pointer",
	[FOUND_BY_DEAD_FRAME] = "dead_frame",
	[FOUND_BY_SCAN] = "scan",
	[FOUND_BY_TAIL_CALL] = "tail_call",
	[FOUND_BY_MESSAGE] = "message",
	[FOUND_BY_INTERPRETER] = "interpreter",
};

const char *const frame_role_names[] = {
	[ROLE_USER] = "user",	    [ROLE_LIBRARY] = "library", [ROLE_GIVING_UP] = "giving_up",
	[ROLE_SUPPORT] = "support", [ROLE_RUNTIME] = "runtime",
};

char *frame__label(const struct frame *frame)
{
	if (frame->function)
		return xstrdup(frame->function);
	if (frame->module)
		return xasprintf("%s+0x%llx", path__base(frame->module->path), frame->offset);
	return frame->is_scrubbed ? xstrdup(NO_KNOWN_CODE) : xasprintf("0x%llx", frame->ip);
}

void frame__describe(struct buffer *to, const struct frame *frame)
{
	char *name __free = frame__label(frame);

	buffer__puts(to, name);
	if (frame->file && frame->line)
		buffer__printf(to, " at %s:%u", path__base(frame->file), frame->line);
}

char *frame__label_within(const struct frame *frame, size_t width)
{
	char *label = frame__label(frame), *offset = strrchr(label, '+');
	size_t kept;

	if (frame->function || !offset || strlen(label) <= width)
		return label;
	kept = width - min(width, strlen("...") + strlen(offset));
	if (kept + strlen("...") < (size_t)(offset - label)) {
		memset(label + kept, '.', strlen("..."));
		memmove(label + kept + strlen("..."), offset, strlen(offset) + 1);
	}
	return label;
}

struct stack stack__sure_part(const struct stack *stack)
{
	struct stack part = *stack;

	vec__for_each(frame, &stack->frames) {
		if (frame->is_guess) {
			part.frames.nr = frame - stack->frames.at;
			part.end = STACK_NO_RULE;
			break;
		}
	}
	return part;
}
