// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/first-address.h"

#include "code/slice/slots.h"
#include "runtimes/frames.h"

#define MAX_STEPS 8

/* Unoptimised code steps a variable in its slot. */
static bool is_step(const struct slice *slice, const struct option *option)
{
	const struct node *base = sum__base(&option->sum);

	if (base && base->kind == NODE_OPAQUE)
		return option->loop != ROOT_BLOCK && base->place.reg == NO_REG;
	return base && option->sum.constant &&
	       (base->kind == NODE_CHOICE ||
		(option->loop != ROOT_BLOCK && slice__loads_slot(slice, base)));
}

/* Lost unless all the ways to the choice but one are steps. */
static struct sum start_of(struct slice *slice, struct node *choice, u64 *step)
{
	const struct options *options = slice__options(slice, choice);
	const struct option *start = NULL;
	size_t nr_starts = 0;

	for (const struct option *at = options->at; at < options->at + options->nr; at++) {
		if (is_step(slice, at)) {
			*step = magnitude(at->sum.constant);
		} else {
			start = at;
			nr_starts++;
		}
	}
	return nr_starts == 1 && options->nr > 1 ? start->sum : (struct sum){ .is_lost = true };
}

struct sum slice__first_turn(struct slice *slice, struct sum address, u64 *step)
{
	bool is_stepped = false, is_sure;
	struct sum first = address;

	for (u32 i = 0, steps = 0; i < first.nr && steps < MAX_STEPS;) {
		struct part part = first.parts[i++];
		struct sum alone = sum__of(part.node), earlier = { .is_lost = true };

		if (part.node->kind == NODE_CHOICE)
			earlier = start_of(slice, part.node, step);
		else if (slice__loads_slot(slice, part.node))
			earlier = slice__stored(slice, part.node, &is_sure);
		/* A variable that no loop steps is better read from its slot. */
		if (earlier.is_lost ||
		    (part.node->kind == NODE_LOAD && is_stepped &&
		     !(sum__base(&earlier) && sum__base(&earlier)->kind == NODE_CHOICE)))
			continue;
		is_stepped |= part.node->kind == NODE_CHOICE;
		first = sum__add(sum__add(first, &alone, -part.factor), &earlier, part.factor);
		i = 0;
		steps++;
	}
	return is_stepped ? first : (struct sum){ .is_lost = true };
}

struct optional facts__destination(const struct facts *f)
{
	const struct frame *caller = stack__place(f->stack);
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		caller->after_call ? sliced_frame__new(&f->view, f->stack, caller) : NULL;
	char *callee __free = m ? sliced_frame__callee_name(m) : NULL;
	int nr = libc__written_argument(callee);
	struct sum destination;

	if (!m || nr < 0)
		return (struct optional){};
	destination = slice__register(m->slice, m->point, f->arch->arguments.at[nr]);
	return sliced_frame__evaluate(m, &destination, ROOT_BLOCK);
}
