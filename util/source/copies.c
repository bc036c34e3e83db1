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

void copies__add_line_breaks(struct copies *copies, u64 address, struct cursor text, u32 width)
{
	size_t size = text.left;
	u8 *kept = *vec__push(&copies->owned, xzalloc(size + 1));

	for (u32 at = 0, code = 0; at < size && cursor__copy(&text, &code, width); at += width) {
		if (is_line_break(code))
			memcpy(kept + at, &code, width);
	}
	memory__add(&copies->line_breaks, address, cursor__of(kept, size));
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
