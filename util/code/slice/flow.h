/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One function's instructions and the paths through them, from the binary alone. Addresses are
 * the ELF file's. A point is the index of a step, which is an instruction or a part of one, and
 * means the moment just before it runs.
 */
#ifndef SEGVMON_CODE_SLICE_FLOW_H
#define SEGVMON_CODE_SLICE_FLOW_H

#include "code/linkage.h"

#define NO_POINT  (~0U)
#define NO_OFFSET INT32_MIN
/* A block without code, which leads to the entry and to whatever else no path is seen to reach. */
#define ROOT_BLOCK 0

struct step {
	struct effect effect;
	u32 block;
	s32 sp, fp; /* from the CFA, before the step; or NO_OFFSET */
};

struct block {
	u32 first, end; /* points */
	VEC(u32) from, to;
	u32 dominator; /* the immediate one */
	u32 order; /* in reverse postorder; 0 if it is only padding */
	u32 mark; /* for walks */
	bool is_entry;
};

struct flow {
	const struct arch *arch;
	struct image *image;
	VEC(struct code_range) ranges; /* its hot and cold parts */
	VEC(struct step) steps; /* by address */
	VEC(struct block) blocks;
	struct hashmap callees;
	u32 mark;
};

/* Of the function around @address. It has no steps if that cannot be read. */
void flow__init(struct flow *flow, const struct arch *arch, struct image *image, u64 address);
void flow__exit(struct flow *flow);

/* The first step of the instruction that covers @address, or NO_POINT. */
u32 flow__point_at(const struct flow *flow, u64 address);
/* Whether the step may change @reg, by itself or through what it calls. */
bool flow__writes(struct flow *flow, u32 point, int reg);

/* In offsets.c. */
void flow__find_frame_offsets(struct flow *flow);
/* How far @reg is from the CFA, if it is the stack or frame pointer; else NO_OFFSET. */
s32 flow__frame_offset(const struct flow *flow, u32 point, int reg);

/* In paths.c. */
void flow__find_dominators(struct flow *flow);
bool flow__dominates(const struct flow *flow, u32 block, u32 other);
/* Whether a call can run after the last run of @from, or after the entry, and before @to. */
bool flow__may_call_between(struct flow *flow, u32 from, u32 to);

static inline const struct effect *flow__effect(const struct flow *flow, u32 point)
{
	return &flow->steps.at[point].effect;
}

#endif
