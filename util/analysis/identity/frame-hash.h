/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a signature that frames make, native or interpreted. None may change. */
#ifndef SEGVMON_ANALYSIS_IDENTITY_FRAME_HASH_H
#define SEGVMON_ANALYSIS_IDENTITY_FRAME_HASH_H

#include "analysis/process/scripts.h"

#define SIGNATURE_FRAMES 3
#define CYCLE_REPEATS	 3
#define CYCLE_SEARCH	 64

/* How many functions outside the runtimes count, and how many of those to the instruction. */
struct reach {
	size_t wanted, exact;
};

/* A guess may differ from run to run, so it counts only where there is nothing better. */
struct stack stack__steady_part(const struct stack *stack);

u64 hash_frame(const struct frame *frame, bool exact);
u64 hash_frames(u64 hash, const struct stack *stack, struct reach reach);
/* The first SIGNATURE_FRAMES of its steady part. */
u64 hash_stack(u64 hash, const struct stack *stack, size_t nr_exact);
/* Where an overflow strikes is chance. What recurs is the bug; 0 if nothing does. */
u64 hash_cycle(const struct stack *stack);

u64 hash_script_function(const struct script_frame *frame);
/* Its first own functions. A line counts from its function's, to outlive changes above that. */
u64 hash_script(u64 hash, const struct script *script);
/* The functions that recur; or if none does, as hash_script(). */
u64 hash_script_cycle(u64 hash, const struct script *script);

#endif
