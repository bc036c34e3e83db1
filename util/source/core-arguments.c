// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the arguments and the environment in a core. The first stack has argc, the two lists of
 * pointers, the auxiliary vector, and then the strings, of which the program's own name is last.
 */
#include "source/core.h"

#define MAX_START_AREA (8 * MiB)

struct pointers {
	u64 lowest, highest;
};

/* Goes back over a list and the nulls that end it. Only those that point into @strings count. */
static struct pointers pass_list(const u64 *words, size_t *at, struct range strings)
{
	struct pointers found = { strings.end };

	while (*at && !words[*at - 1])
		--*at;
	for (; *at && words[*at - 1] > MAX_START_AREA; --*at) {
		u64 word = words[*at - 1];

		if (word < strings.start || word >= strings.end)
			continue;
		found.lowest = min(found.lowest, word);
		found.highest = max(found.highest, word);
	}
	return found;
}

void core__find_arguments(struct core *core, const struct space *space)
{
	u64 top = core__auxiliary(core, AT_EXECFN), bottom = core__auxiliary(core, AT_RANDOM);
	const struct vma *stack = space__vma_at(space, top);
	struct pointers arguments, variables;
	struct buffer area __buffer = {};
	const u8 *vector, *end;
	size_t at;
	u64 base;

	if (!stack || bottom > top || top - bottom > MAX_START_AREA)
		return;
	/* Until more is known, all the strings may be of the environment. */
	core->dump.environment = (struct range){ bottom, top };
	/* No string is so short that its pointer takes more than eight times its room. */
	base = (bottom - min(bottom - min(stack->start, bottom),
			     min(WORD_SIZE * (top - bottom) + KiB, MAX_START_AREA))) &
	       -WORD_SIZE;
	if (!dump__copy(&core->dump, (struct range){ base, top }, 3 * MAX_START_AREA, &area))
		return;
	vector = NULL;
	for (at = (bottom - base) / WORD_SIZE; at && !vector;) {
		if (--at * WORD_SIZE + core->auxv.size <= area.size &&
		    !memcmp(area.data + at * WORD_SIZE, core->auxv.data, core->auxv.size))
			vector = area.data + at * WORD_SIZE;
	}
	variables = pass_list((const u64 *)area.data, &at, core->dump.environment);
	/* With no variables, those were the arguments, and argc is next. */
	if (at && ((const u64 *)area.data)[at - 1]) {
		arguments = variables;
		variables.lowest = top;
	} else {
		arguments = pass_list((const u64 *)area.data, &at,
				      (struct range){ bottom, variables.lowest });
	}
	end = vector && arguments.highest ? memchr(area.data + (arguments.highest - base), '\0',
						   top - arguments.highest) :
					    NULL;
	if (!end)
		return;
	core->dump.arguments = (struct range){ arguments.lowest, min(base + (end + 1 - area.data),
								     variables.lowest) };
	core->dump.environment.start = core->dump.arguments.end;
}
