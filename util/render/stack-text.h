/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack, with recursion folded. */
#ifndef SEGVMON_RENDER_STACK_TEXT_H
#define SEGVMON_RENDER_STACK_TEXT_H

#include "model/frame.h"
#include "render/page.h"

/* Each may be NULL. */
struct stack_notes {
	const struct stack *script; /* whose frames go among its own */
	const char *instruction; /* goes beside the first frame */
	/* Its variables are shown, and with -v every frame's. Without one, none are. */
	const struct frame *headline;
};

/* Starts on the line of its label. */
void stack__to_text(struct page *page, const struct stack *stack, struct stack_notes notes);
/* The frames of both, in the order of their calls. Those that only interpret need @whole. */
void stack__merge(struct stack *merged, const struct stack *native, const struct stack *script,
		  bool whole);

#endif
