// SPDX-License-Identifier: GPL-2.0-only
/* Lists the values that a choice may have. */
#include "code/slice/slice.h"

#define MAX_CHOICES 256

struct gathering {
	struct slice *slice;
	struct options options;
	const struct node *seen[MAX_CHOICES];
	size_t nr_seen;
	bool failed;
};

static void gather(struct gathering *g, const struct node *choice, u32 loop);

static u32 outer_loop(const struct flow *flow, u32 a, u32 b)
{
	return a != ROOT_BLOCK && (b == ROOT_BLOCK || flow__dominates(flow, a, b)) ? a : b;
}

static void add_option(struct gathering *g, struct option option)
{
	const struct node *node = sum__node(&option.sum);
	struct options *options = &g->options;

	if (node && node->kind == NODE_CHOICE) {
		gather(g, node, option.loop);
		return;
	}
	for (struct option *known = options->at; known < options->at + options->nr; known++) {
		if (sum__equals(&known->sum, &option.sum)) {
			known->loop = outer_loop(&g->slice->flow, known->loop, option.loop);
			return;
		}
	}
	g->failed |= options->nr == MAX_OPTIONS || option.sum.is_lost;
	if (!g->failed)
		options->at[options->nr++] = option;
}

static void gather(struct gathering *g, const struct node *choice, u32 loop)
{
	struct slice *slice = g->slice;
	const struct flow *flow = &slice->flow;
	u32 point = choice->point, join = flow->steps.at[point].block;

	for (size_t i = 0; i < g->nr_seen; i++) {
		if (g->seen[i] == choice)
			return;
	}
	g->failed |= g->nr_seen == MAX_CHOICES;
	if (g->failed)
		return;
	g->seen[g->nr_seen++] = choice;
	if (!choice->is_join) {
		struct sum kept = slice__register(slice, point, flow__effect(flow, point)->from);

		add_option(g, (struct option){ kept, point, loop });
		add_option(g, (struct option){ slice__operand(slice, point), point, loop });
		return;
	}
	vec__for_each(from, &flow->blocks.at[join].from) {
		const struct block *before = &flow->blocks.at[*from];
		struct option option = { slice__value_coming_in(slice, *from, join, choice->place),
					 point, loop };

		if (*from != ROOT_BLOCK) {
			option.point = before->end - 1;
			if (before->order >= flow->blocks.at[join].order)
				option.loop = outer_loop(flow, loop, join);
		}
		add_option(g, option);
		if (g->failed)
			return;
	}
}

const struct options *slice__options(struct slice *slice, struct node *choice)
{
	struct gathering *g __free = NULL;

	if (choice->options)
		return choice->options;
	g = xzalloc(sizeof(*g));
	g->slice = slice;
	gather(g, choice, ROOT_BLOCK);
	if (g->failed)
		g->options.nr = 0;
	return choice->options = xclone(&g->options, sizeof(g->options));
}
