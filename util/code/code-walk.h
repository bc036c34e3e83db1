/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures a frame that has no unwind table, by following what its code does to the stack. */
#ifndef SEGVMON_CODE_CODE_WALK_H
#define SEGVMON_CODE_CODE_WALK_H

#include "code/symbols.h"

struct frame_shape {
	u64 return_slot; /* the address of the return address; 0 if that is in its register */
	u64 caller_sp;
	u64 slots[MAX_REGS]; /* where the caller's value of each register is, or 0 */
	u64 changed; /* a bit for each that has some other value by now */
};

enum walk_result {
	WALK_OPEN, /* the code does not tell */
	WALK_MEASURED,
	WALK_NEVER_ARRIVES,
};

/* One frame, and how many more instructions may be decoded for its stack. */
struct code_walk {
	const struct view *view;
	const struct frame *frame;
	u32 *budget;
};

/* Follows the function that begins at @entry, and those that it jumps to, as far as the frame. */
enum walk_result code_walk__from_entry(const struct code_walk *walk, u64 entry,
				       struct frame_shape *shape);
/* Follows the code from the frame until it returns. */
enum walk_result code_walk__to_return(const struct code_walk *walk, struct frame_shape *shape);

#endif
