/* SPDX-License-Identifier: GPL-2.0-only */
/* A value as a constant plus multiples of nodes, which are values that cannot be taken apart. */
#ifndef SEGVMON_CODE_SLICE_SUM_H
#define SEGVMON_CODE_SLICE_SUM_H

#include "base/types.h"

#define MAX_PARTS 4

struct node;

struct part {
	struct node *node;
	s64 factor;
};

struct sum {
	struct part parts[MAX_PARTS];
	u32 nr;
	bool is_lost; /* it had too many parts, or is not known at all; it then equals nothing */
	s64 constant;
};

#define sum__for_each(pos, sum) \
	for (const struct part *pos = (sum)->parts; pos < (sum)->parts + (sum)->nr; pos++)

/* @a + @factor * @b. */
struct sum sum__add(struct sum a, const struct sum *b, s64 factor);
/* 0 if @node is no part of it. */
s64 sum__factor(const struct sum *sum, const struct node *node);
/* Whether it has every part of @other, with the same factor. */
bool sum__includes(const struct sum *sum, const struct sum *other);

static inline struct sum sum__of(struct node *node)
{
	return (struct sum){ { { node, 1 } }, 1 };
}

static inline struct sum sum__plus(struct sum sum, s64 constant)
{
	sum.constant = (s64)((u64)sum.constant + constant);
	return sum;
}

/* The node, if the sum is just one plus a constant. */
static inline struct node *sum__base(const struct sum *sum)
{
	return sum->nr == 1 && sum->parts->factor == 1 ? sum->parts->node : NULL;
}

/* The node, if the sum is nothing else. */
static inline struct node *sum__node(const struct sum *sum)
{
	return sum->constant ? NULL : sum__base(sum);
}

static inline bool sum__equals(const struct sum *a, const struct sum *b)
{
	return a->nr == b->nr && a->constant == b->constant && sum__includes(a, b);
}

#endif
