// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the arguments and the environment in a core. The first stack has argc, the two lists of
 * pointers, the auxiliary vector, and then the strings, of which the program's own name is last.
 */
#include "source/core.h"

#define MAX_STRINGS (8 * MiB)

struct pointers {
	u64 lowest, highest;
};

/* Goes back over a list and the nulls that end it. Only those that point into @strings count. */
static struct pointers pass_list(const u64 *words, size_t *at, struct range strings)
{
	struct pointers found = { strings.end };

	while (*at && !words[*at - 1])
		--*at;
	for (; *at && words[*at - 1] > MAX_STRINGS; --*at) {
		u64 word = words[*at - 1];

		if (word < strings.start || word >= strings.end)
			continue;
		found.lowest = min(found.lowest, word);
		found.highest = max(found.highest, word);
	}
	return found;
}

/* The copy of the auxiliary vector that is nearest below word @nr; or 0. */
static size_t find_vector(const struct buffer *area, size_t nr, const struct buffer *auxv)
{
	while (nr && (nr * WORD_SIZE + auxv->size > area->size ||
		      memcmp(area->data + nr * WORD_SIZE, auxv->data, auxv->size) != 0))
		nr--;
	return nr;
}

void core__find_arguments(struct core *core, const struct space *space)
{
	struct range strings = { core__auxiliary(core, AT_RANDOM),
				 core__auxiliary(core, AT_EXECFN) };
	const struct vma *stack = space__vma_at(space, strings.end);
	u64 size = strings.end - strings.start, base;
	struct pointers arguments, variables;
	struct buffer area __buffer = {};
	const u64 *words;
	const u8 *end;
	size_t nr;

	if (!vma__contains(stack, strings.start) || size > MAX_STRINGS)
		return;
	/* Until more is known, all the strings may be of the environment. */
	core->dump.environment = strings;
	/* A string takes a byte at least, and its pointer a word. */
	base = strings.start -
	       min(strings.start - stack->start, min(size * WORD_SIZE + KiB, MAX_STRINGS));
	base &= -WORD_SIZE;
	if (!dump__copy(&core->dump, (struct range){ base, strings.end }, SIZE_MAX, &area))
		return;
	words = (const u64 *)area.data;
	nr = find_vector(&area, (strings.start - base) / WORD_SIZE, &core->auxv);
	arguments = variables = pass_list(words, &nr, strings);
	/* If argc is next, there were no variables. */
	if (nr && words[nr - 1])
		variables.lowest = strings.end;
	else
		arguments = pass_list(words, &nr,
				      (struct range){ strings.start, variables.lowest });
	if (!arguments.highest)
		return;
	end = memchr(area.data + (arguments.highest - base), '\0', strings.end - arguments.highest);
	core->dump.arguments = (struct range){
		arguments.lowest,
		end ? min(base + (end + 1 - area.data), variables.lowest) : arguments.highest
	};
	core->dump.environment.start = core->dump.arguments.end;
}
