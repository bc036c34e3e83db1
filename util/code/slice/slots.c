// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/slots.h"

#define MAX_SLOTS   48
#define MAX_OFFSET  (256 * MiB)
#define MAX_EXPOSED 1024

static s32 offset_in_frame(const struct slice *slice, u32 point, int reg, s64 displacement)
{
	s64 offset = flow__frame_offset(&slice->flow, point, reg);

	if (offset <= -(s64)MAX_OFFSET || offset >= (s64)MAX_OFFSET ||
	    displacement <= -(s64)MAX_OFFSET || displacement >= (s64)MAX_OFFSET)
		return NO_OFFSET;
	return (s32)(offset + displacement);
}

s32 slice__slot_of(const struct slice *slice, u32 point)
{
	const struct effect *effect = flow__effect(&slice->flow, point);

	return effect->index == NO_REG ?
		       offset_in_frame(slice, point, effect->base, effect->displacement) :
		       NO_OFFSET;
}

/* Of the stack pointer and the frame pointer, only the second stays where it is. */
static s32 find_frame_base(const struct slice *slice, Dwarf_Die *function, u64 address)
{
	const struct flow *flow = &slice->flow;
	struct description base;

	if (!die__describe(function, DW_AT_frame_base, address, &base))
		return NO_OFFSET;
	if (base.ops->atom == DW_OP_call_frame_cfa)
		return 0;
	if (base.ops->atom < DW_OP_reg0 || base.ops->atom > DW_OP_reg31 ||
	    arch__dwarf_register(flow->arch, base.ops->atom - DW_OP_reg0) != flow->arch->fp)
		return NO_OFFSET;
	vec__for_each(step, &flow->steps) {
		if (step->fp != NO_OFFSET)
			return step->fp;
	}
	return NO_OFFSET;
}

static void find_homes(struct slice *slice, const struct locals *locals, u64 address)
{
	s32 base = find_frame_base(slice, &locals->scopes.at->die, address);
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr;

	vec__for_each(local, &locals->list) {
		u64 start;

		if (base == NO_OFFSET || !dwarf_attr(&local->die, DW_AT_location, &attribute) ||
		    dwarf_getlocation(&attribute, &ops, &nr) || nr != 1 || ops->atom != DW_OP_fbreg)
			continue;
		start = base + ops->number;
		vec__push(&slice->homes,
			  (struct slot_range){ (s64)start,
					       (s64)(start + type__size(local->type)) });
	}
}

static const struct slot_range *home_at(const struct slice *slice, s32 offset)
{
	vec__for_each(home, &slice->homes) {
		if (offset >= home->start && offset < home->end)
			return home;
	}
	return NULL;
}

static void expose(struct slice *slice, s32 offset)
{
	vec__for_each(known, &slice->exposed) {
		if (*known == offset)
			return;
	}
	if (offset != NO_OFFSET)
		vec__push(&slice->exposed, offset);
}

/* With a link register, the frame's record may lie anywhere, and compilers reserve its pointer. */
static bool points_to_record(const struct flow *flow, u32 point)
{
	return flow->arch->link != NO_REG || (!flow__effect(flow, point)->displacement &&
					      flow->steps.at[point].sp == -2 * (s32)WORD_SIZE);
}

static void find_exposed(struct slice *slice, u32 point)
{
	const struct flow *flow = &slice->flow;
	const struct effect *effect = flow__effect(flow, point);
	/* Optimised code uses the frame pointer as any other register. */
	bool makes_frame = effect->to == flow->arch->sp ||
			   (effect->to == flow->arch->fp && points_to_record(flow, point));

	if (effect->kind == EFFECT_STORE)
		expose(slice, offset_in_frame(slice, point, effect->from, 0));
	if (effect->in_memory ? effect->index != NO_REG :
				effect->kind == EFFECT_SUM && !makes_frame) {
		expose(slice, offset_in_frame(slice, point, effect->base, effect->displacement));
		expose(slice, offset_in_frame(slice, point, effect->index, effect->displacement));
	}
}

static void add_slot(struct slice *slice, u32 point)
{
	const struct effect *effect = flow__effect(&slice->flow, point);
	struct place slot = { NO_REG, slice__slot_of(slice, point), effect->size };

	if (effect->kind != EFFECT_STORE || effect->stack_step || slot.size != WORD_SIZE ||
	    slot.offset == NO_OFFSET || !slice__is_private(slice, slot))
		return;
	vec__for_each(known, &slice->slots) {
		if (known->offset == slot.offset)
			return;
	}
	vec__push(&slice->slots, slot);
}

void slice__survey_slots(struct slice *slice, u64 address)
{
	struct lines *lines = image__enter(slice->flow.image);
	const struct locals *locals = lines ? lines__locals(lines, address) : NULL;

	if (locals)
		find_homes(slice, locals, address);
	image__leave(slice->flow.image);
	for (u32 at = 0; at < slice->flow.steps.nr && slice->exposed.nr < MAX_EXPOSED; at++)
		find_exposed(slice, at);
	for (u32 at = 0; at < slice->flow.steps.nr && slice->slots.nr < MAX_SLOTS; at++)
		add_slot(slice, at);
}

/* An object that DWARF does not describe may reach any way up from its address. */
bool slice__is_private(const struct slice *slice, struct place slot)
{
	if (slot.offset >= 0 || home_at(slice, slot.offset) || slice->exposed.nr >= MAX_EXPOSED)
		return false;
	vec__for_each(offset, &slice->exposed) {
		if (*offset < slot.offset + slot.size && !home_at(slice, *offset))
			return false;
	}
	return true;
}

bool slice__is_exposed(const struct slice *slice, struct place slot)
{
	const struct slot_range *home = home_at(slice, slot.offset);

	if (!home)
		return !slice__is_private(slice, slot);
	vec__for_each(offset, &slice->exposed) {
		if (*offset >= home->start && *offset < home->end)
			return true;
	}
	return false;
}
