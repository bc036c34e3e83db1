// SPDX-License-Identifier: GPL-2.0-only
/* Questions about all the paths through a function. */
#include "code/slice/flow.h"

struct visit {
	u32 block, next;
};

/* Numbers the blocks from the end, and lists them by that number. Returns the root's. */
static u32 number_blocks(struct flow *flow, u32 *by_order)
{
	VEC(struct visit) path = {};
	u32 order = flow->blocks.nr + 1;

	flow->blocks.at[ROOT_BLOCK].mark = ++flow->mark;
	vec__push(&path, (struct visit){ ROOT_BLOCK });
	while (path.nr) {
		struct visit *top = vec__last(&path);
		struct block *block = &flow->blocks.at[top->block];
		u32 next;

		if (top->next == block->to.nr) {
			block->order = --order;
			by_order[order] = top->block;
			path.nr--;
			continue;
		}
		next = block->to.at[top->next++];
		if (flow->blocks.at[next].mark != flow->mark) {
			flow->blocks.at[next].mark = flow->mark;
			vec__push(&path, (struct visit){ next });
		}
	}
	vec__exit(&path);
	return order;
}

static u32 common_dominator(const struct block *blocks, u32 a, u32 b)
{
	while (a != b) {
		if (blocks[a].order > blocks[b].order)
			a = blocks[a].dominator;
		else
			b = blocks[b].dominator;
	}
	return a;
}

/* A block that only a loop of unreached blocks leads to counts as reached from the root. */
static u32 dominator_of(const struct block *blocks, const struct block *block, bool is_first_pass)
{
	u32 found = NO_POINT;

	vec__for_each(from, &block->from) {
		if (!blocks[*from].order)
			return ROOT_BLOCK;
		if (!is_first_pass || blocks[*from].order < block->order)
			found = found == NO_POINT ? *from : common_dominator(blocks, found, *from);
	}
	return found;
}

/* By the iteration of Cooper, Harvey and Kennedy. */
void flow__find_dominators(struct flow *flow)
{
	u32 *by_order __free = xzalloc((flow->blocks.nr + 1) * sizeof(u32));
	u32 root = number_blocks(flow, by_order);
	bool changed = true;

	for (int pass = 0; changed; pass++) {
		changed = !pass;
		for (u32 order = root + 1; order <= flow->blocks.nr; order++) {
			struct block *block = &flow->blocks.at[by_order[order]];
			u32 dominator = dominator_of(flow->blocks.at, block, !pass);

			changed |= dominator != block->dominator;
			block->dominator = dominator;
		}
	}
}

bool flow__dominates(const struct flow *flow, u32 block, u32 other)
{
	while (other != block && other != ROOT_BLOCK)
		other = flow->blocks.at[other].dominator;
	return other == block;
}

static bool has_call(const struct flow *flow, u32 first, u32 end)
{
	for (u32 at = first; at < end; at++) {
		if (flow__effect(flow, at)->kind == EFFECT_CALL)
			return true;
	}
	return false;
}

/* Sets @reached for the blocks after or before @start, without going through @barrier. */
static void spread(const struct flow *flow, u32 start, u32 barrier, bool forwards, bool *reached)
{
	VEC(u32) pending = {};

	vec__push(&pending, start);
	while (pending.nr) {
		const struct block *block = &flow->blocks.at[pending.at[--pending.nr]];
		const u32 *next = forwards ? block->to.at : block->from.at;

		for (size_t i = 0; i < (forwards ? block->to.nr : block->from.nr); i++) {
			if (next[i] == barrier || reached[next[i]])
				continue;
			reached[next[i]] = true;
			vec__push(&pending, next[i]);
		}
	}
	vec__exit(&pending);
}

bool flow__may_call_between(struct flow *flow, u32 from, u32 to)
{
	u32 first = from == NO_POINT ? ROOT_BLOCK : flow->steps.at[from].block;
	u32 last = flow->steps.at[to].block;
	bool *after __free = NULL, *before __free = NULL;

	if (first == last && from < to)
		return has_call(flow, from + 1, to);
	if (has_call(flow, from + 1, flow->blocks.at[first].end) ||
	    has_call(flow, flow->blocks.at[last].first, to))
		return true;
	after = xzalloc(flow->blocks.nr);
	before = xzalloc(flow->blocks.nr);
	spread(flow, first, first, true, after);
	spread(flow, last, first, false, before);
	for (size_t i = 0; i < flow->blocks.nr; i++) {
		if (after[i] && before[i] &&
		    has_call(flow, flow->blocks.at[i].first, flow->blocks.at[i].end))
			return true;
	}
	return false;
}
