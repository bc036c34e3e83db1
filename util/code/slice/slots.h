/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a slice that knows which slots of the stack others may write. */
#ifndef SEGVMON_CODE_SLICE_SLOTS_H
#define SEGVMON_CODE_SLICE_SLOTS_H

#include "code/slice/slice.h"

/* Fills in slots, exposed and homes. */
void slice__survey_slots(struct slice *slice, u64 address);
/* The offset from the CFA that the step's sum has, or NO_OFFSET. */
s32 slice__slot_of(const struct slice *slice, u32 point);
/* Whether the function takes the address of the slot, or of a variable around it. */
bool slice__is_exposed(const struct slice *slice, struct place slot);

static inline bool slice__loads_slot(const struct slice *slice, const struct node *node)
{
	return node->kind == NODE_LOAD && sum__base(&node->operand) == slice->cfa;
}

#endif
