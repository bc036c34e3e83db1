// SPDX-License-Identifier: GPL-2.0-only
/* Where the stack pointer and the frame pointer are at each step. */
#include "code/slice/flow.h"

s32 flow__frame_offset(const struct flow *flow, u32 point, int reg)
{
	const struct step *step = &flow->steps.at[point];

	if (reg == flow->arch->sp)
		return step->sp;
	return reg == flow->arch->fp ? step->fp : NO_OFFSET;
}

static s32 offset_after(const struct flow *flow, u32 point, int reg)
{
	const struct effect *effect = flow__effect(flow, point);
	s64 offset = flow__frame_offset(flow, point, reg), step = effect->stack_step;

	if (!(effect->written >> reg & 1))
		return (s32)offset;
	if (effect->kind == EFFECT_SUM && effect->index == NO_REG && effect->size == WORD_SIZE) {
		offset = flow__frame_offset(flow, point, effect->base);
		step = effect->displacement;
	} else if (reg != flow->arch->sp || !step) {
		return NO_OFFSET;
	}
	if (offset == NO_OFFSET || step != (s32)step || offset + step != (s32)(offset + step))
		return NO_OFFSET;
	return (s32)(offset + step);
}

/* Returns true if that has taught it something. Paths that disagree make an offset unknown. */
static bool enter_with(struct flow *flow, u32 index, s32 sp, s32 fp)
{
	struct block *block = &flow->blocks.at[index];
	struct step *step = &flow->steps.at[block->first];

	if (block->mark == flow->mark) {
		/* Only after a call that does not return is the stack pointer another. */
		if (step->fp == fp || step->fp == NO_OFFSET)
			return false;
		sp = step->sp;
		fp = NO_OFFSET;
	}
	block->mark = flow->mark;
	step->sp = sp;
	step->fp = fp;
	return true;
}

static void spread_from(struct flow *flow, u32 start, s32 sp, s32 fp)
{
	VEC(u32) pending = {};

	if (enter_with(flow, start, sp, fp))
		vec__push(&pending, start);
	while (pending.nr) {
		const struct block *block = &flow->blocks.at[pending.at[--pending.nr]];

		sp = flow->steps.at[block->first].sp;
		fp = flow->steps.at[block->first].fp;
		for (u32 at = block->first; at < block->end; at++) {
			flow->steps.at[at].sp = sp;
			flow->steps.at[at].fp = fp;
			sp = offset_after(flow, at, flow->arch->sp);
			fp = offset_after(flow, at, flow->arch->fp);
		}
		vec__for_each(next, &block->to) {
			if (enter_with(flow, *next, sp, fp))
				vec__push(&pending, *next);
		}
	}
	vec__exit(&pending);
}

/* What the register has at every call, if that is always the same; else NO_OFFSET. */
static s32 offset_at_calls(const struct flow *flow, int reg)
{
	s32 common = NO_OFFSET;
	bool is_first = true;

	for (u32 at = 0; at < flow->steps.nr; at++) {
		if (flow__effect(flow, at)->kind != EFFECT_CALL ||
		    flow->blocks.at[flow->steps.at[at].block].mark != flow->mark)
			continue;
		if (!is_first && common != flow__frame_offset(flow, at, reg))
			return NO_OFFSET;
		common = flow__frame_offset(flow, at, reg);
		is_first = false;
	}
	return common;
}

void flow__find_frame_offsets(struct flow *flow)
{
	s32 sp, fp;

	flow->mark++;
	vec__for_each(start, &flow->blocks.at[ROOT_BLOCK].to) {
		if (flow->blocks.at[*start].is_entry)
			spread_from(flow, *start, -(s32)flow->arch->call_push, NO_OFFSET);
	}
	/* Code that no jump leads to is where an exception lands, out of some call. */
	sp = offset_at_calls(flow, flow->arch->sp);
	fp = offset_at_calls(flow, flow->arch->fp);
	vec__for_each(start, &flow->blocks.at[ROOT_BLOCK].to) {
		if (!flow->blocks.at[*start].is_entry)
			spread_from(flow, *start, sp, fp);
	}
}
