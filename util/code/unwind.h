/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a copied stack, by unwind tables where it can. Each frame says how it was found. */
#ifndef SEGVMON_CODE_UNWIND_H
#define SEGVMON_CODE_UNWIND_H

#include "code/symbols.h"

/* Fills @stack, which must be empty, with named frames. The stack's bytes are in @memory. */
void unwind(const struct view *view, const struct memory *memory, const struct registers *regs,
	    struct stack *stack);
/* Appends @frame, which has been found in some other way, and its callers. */
void unwind_onward(const struct view *view, const struct frame *frame, struct stack *stack);
/* As unwind(), from where @thread is. It stays empty for a thread that was only listed. */
void unwind_thread(const struct view *view, const struct thread *thread, struct stack *stack);
/*
 * The same from @delivery, and no further than --stack-size: that is all that two snapshots of one
 * crash are sure to share. A 32-bit process gets one frame.
 */
void unwind_delivery(const struct view *view, const struct delivery *delivery, struct stack *stack);
/* The same from where @change was made. */
void unwind_change(const struct view *view, const struct map_change *change, struct stack *stack);
/* The same from the caller of a free. */
void unwind_free(const struct view *view, const struct logged_free *free, struct stack *stack);

/*
 * For a thread that has just returned to an address with no code: finds the function
 * that did so by a return address into it that its last callee left below the stack pointer.
 */
bool unwind__find_returner(const struct view *view, const struct registers *regs,
			   struct frame *frame);

#endif
