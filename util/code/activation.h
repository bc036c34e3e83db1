/* SPDX-License-Identifier: GPL-2.0-only */
/* One call of a function, as its DWARF expressions need it: the frame base and the entry values. */
#ifndef SEGVMON_CODE_ACTIVATION_H
#define SEGVMON_CODE_ACTIVATION_H

#include "code/symbols.h"

/* It points into itself, so it must not be moved. */
struct activation {
	const struct view *view;
	const struct stack *stack;
	const struct frame *frame, *caller; /* neither is inlined; the second may be NULL */
	struct placed_image placed;
	struct lines *lines;
	const struct locals *locals;
	u64 address; /* in the binary, and within the call if the frame is at one */
	struct registers regs, entry_regs;
	struct expression_context context;
	int depth;
};

/* Enters the frame's image. False if it has no DWARF; either way, call activation__exit(). */
bool activation__init(struct activation *activation, const struct view *view,
		      const struct stack *stack, const struct frame *frame);
void activation__exit(struct activation *activation);
/* For a frame that is at a call through a pointer: where in the process that led. */
bool activation__indirect_target(struct activation *activation, u64 *target);
/* Returns false if the expression is malformed. */
bool activation__locate(struct activation *activation, struct description *where,
			struct location *location);

#endif
