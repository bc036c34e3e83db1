// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/sum.h"

struct sum sum__add(struct sum a, const struct sum *b, s64 factor)
{
	if (a.is_lost || b->is_lost)
		return (struct sum){ .is_lost = true };
	sum__for_each(part, b) {
		u32 i = 0;

		while (i < a.nr && a.parts[i].node != part->node)
			i++;
		if (i == MAX_PARTS)
			return (struct sum){ .is_lost = true };
		if (i == a.nr)
			a.parts[a.nr++] = (struct part){ part->node };
		a.parts[i].factor = (s64)(a.parts[i].factor + (u64)part->factor * factor);
		if (!a.parts[i].factor)
			a.parts[i] = a.parts[--a.nr];
	}
	return sum__plus(a, (s64)((u64)b->constant * factor));
}

s64 sum__factor(const struct sum *sum, const struct node *node)
{
	sum__for_each(part, sum) {
		if (part->node == node)
			return part->factor;
	}
	return 0;
}

bool sum__includes(const struct sum *sum, const struct sum *other)
{
	sum__for_each(part, other) {
		if (sum__factor(sum, part->node) != part->factor)
			return false;
	}
	return !sum->is_lost && !other->is_lost;
}
