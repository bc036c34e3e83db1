// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/copies.h"

#include "arch/arch.h"
#include "bpf_skel/context-samples.h"
#include "format/encode.h"
#include "heap_shim/log.h"
#include "model/limits.h"

#define MAX_POINTEES (MAX_OWN_REGIONS / 2)

static void read_pieces(struct copies *copies, struct cursor *from)
{
	struct piece piece;

	while (from->left && cursor__read(from, &piece)) {
		memory__add(&copies->pointees, piece.address, cursor__slice(from, piece.size));
		cursor__take(from, min(from->left, -piece.size % WORD_SIZE));
	}
}

static void read_free(struct snapshot *snapshot, struct cursor *from)
{
	const struct arch *arch = snapshot->host.arch;
	struct logged_free *added;
	struct free_entry entry;

	if (snapshot->heap.frees.nr == MAX_CRASH_FREES ||
	    !cursor__copy(from, &entry, offsetof(struct free_entry, stack)))
		return;
	added = vec__push(&snapshot->heap.frees,
			  (struct logged_free){ entry.address, entry.tai, entry.check_word,
						entry.tid, entry.flags });
	registers__set(&added->regs, arch->ip, entry.ip);
	registers__set(&added->regs, arch->sp, entry.sp);
	registers__set(&added->regs, arch->fp, entry.fp);
	added->stack = (struct region){ entry.sp, from->at, min(from->left, entry.stack_size) };
}

bool copies__read(struct copies *copies, struct snapshot *snapshot, u16 type, struct cursor *from)
{
	struct environment *environment = &copies->environment;
	struct cursor piece = *from;
	struct memory_head head;

	switch (type) {
	case SECTION_MEMORY:
		/* It is only noted here, and its reader takes it. */
		if (cursor__read(&piece, &head) && head.is_undumpable)
			memory__add(&copies->undumpable, head.address, piece);
		return false;
	case SECTION_OPERAND:
		if (cursor__read(from, &head))
			memory__add(&copies->pointees, head.address, *from);
		return true;
	case SECTION_POINTEES:
		read_pieces(copies, from);
		return true;
	case SECTION_ENVIRONMENT:
		environment->has_size = cursor__read(from, &environment->size);
		buffer__add(&environment->text, from->at, from->left);
		return true;
	case SECTION_HEAP:
		cursor__read(from, &snapshot->heap.roots);
		return true;
	case SECTION_FREE:
		read_free(snapshot, from);
		return true;
	default:
		return false;
	}
}

void copies__add_pointees(struct copies *copies, struct snapshot *snapshot)
{
	struct environment *environment = &copies->environment;

	environment__index(environment, snapshot->context.arguments);
	if (snapshot->process.flags & PROCESS_UNDUMPABLE)
		return;
	memory__sort(&copies->pointees);
	environment__cut(environment, &copies->pointees, CUT_SUSPECT_TEXT, &snapshot->space.memory,
			 MAX_POINTEES);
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
	memory__exit(&copies->undumpable);
	environment__exit(&copies->environment);
	vec__for_each(stack, &copies->blanked)
		free(*stack);
	vec__exit(&copies->blanked);
}
