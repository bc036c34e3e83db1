// SPDX-License-Identifier: GPL-2.0-only
#include "source/copies.h"

#include "arch/arch.h"
#include "format/encode.h"
#include "model/limits.h"

void copies__add_pointees(struct copies *copies, struct snapshot *snapshot)
{
	struct environment *environment = &copies->environment;

	environment__index(environment, snapshot->context.arguments);
	if (snapshot->process.flags & PROCESS_UNDUMPABLE)
		return;
	memory__sort(&copies->pointees);
	environment__cut(environment, &copies->pointees, CUT_SUSPECT_TEXT, &snapshot->space.memory,
			 MAX_KEPT_REGIONS / 2);
}

void blank_but_line_breaks(u8 *text, size_t size, u32 width)
{
	for (size_t at = 0; at < size; at += width) {
		bool is_pair = width > 1 && at + 1 < size;

		if (!is_line_break(text[at] | (is_pair ? text[at + 1] << 8 : 0)))
			memset(text + at, 0, 1 + is_pair);
	}
}

void copies__add_line_breaks(struct copies *copies, u64 address, struct cursor text, u32 width)
{
	u8 *kept = *vec__push(&copies->owned, xclone(text.at, text.left));

	blank_but_line_breaks(kept, text.left, width);
	memory__add(&copies->line_breaks, address, cursor__of(kept, text.left));
}

void copies__encode(const struct copies *copies, const struct snapshot *snapshot, struct buffer *to)
{
	struct snapshot whole = *snapshot;
	struct memory *memory = &whole.space.memory;

	*memory = (struct memory){};
	memory__add_all(memory, &snapshot->space.memory);
	memory__add_all(memory, &copies->other_stacks);
	memory__add_all(memory, &copies->deep_stack);
	memory__add_all(memory, &copies->scripts);
	memory__add_all(memory, &copies->line_breaks);
	memory__sort(memory);
	snapshot__encode(&whole, to);
	memory__exit(memory);
}

void copies__exit(struct copies *copies)
{
	memory__exit(&copies->pointees);
	memory__exit(&copies->other_stacks);
	memory__exit(&copies->deep_stack);
	memory__exit(&copies->scripts);
	memory__exit(&copies->line_breaks);
	memory__exit(&copies->undumpable);
	environment__exit(&copies->environment);
	vec__for_each(stack, &copies->owned)
		free(*stack);
	vec__exit(&copies->owned);
}
