// SPDX-License-Identifier: GPL-2.0-only
#include "model/frame.h"
#include "base/text.h"

char *frame__label(const struct frame *frame)
{
	if (frame->function)
		return xstrdup(frame->function);
	if (frame->module)
		return xasprintf("%s+0x%llx", path__base(frame->module->path), frame->offset);
	return xasprintf("0x%llx", frame->ip);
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
