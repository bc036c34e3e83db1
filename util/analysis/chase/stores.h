/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells from the code which variable a store was meant for, and which variables a stack has. The
 * stack is a writer's, as it was at the store.
 */
#ifndef SEGVMON_ANALYSIS_CHASE_STORES_H
#define SEGVMON_ANALYSIS_CHASE_STORES_H

#include "code/symbols.h"

struct writer_stack {
	const struct view *view;
	const struct stack *stack;
	bool is_at_store; /* its first frame is, and not at the instruction after */
};

/* A global or a local. */
struct extent {
	u64 start, size; /* the size is 0 if none is known */
	const char *name; /* of a global */
	const struct frame *frame; /* of a local */
};

struct extent writer_stack__extent_at(const struct writer_stack *w, u64 address);
/* The frame that @address lies in, or NULL. */
const struct frame *writer_stack__frame_at(const struct writer_stack *w, u64 address);
/* Whether @frame has a word at @address that no pointer of the program's can rightly lead to. */
bool writer_stack__is_private(const struct writer_stack *w, const struct frame *frame, u64 address);

struct target {
	struct extent extent; /* that the address was computed from */
	u64 pointer; /* into that */
	bool is_fixed; /* the code itself gives the whole address, so the compiler chose it */
	bool moves_on; /* an index is added, or it is a loop or a copy */
	bool is_in_loop; /* whether or not that can be seen to move it */
	bool is_bytewise; /* such a loop stores single bytes */
	bool is_of_libc; /* the pointer was passed to one of its functions */
	bool may_copy_whole; /* that one may rightly be given a whole struct */
};

struct target writer_stack__target(const struct writer_stack *w, u64 written);

#endif
