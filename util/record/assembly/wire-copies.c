// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/wire-copies.h"

#include "arch/arch.h"
#include "bpf_skel/context-samples.h"
#include "format/encode.h"
#include "heap_shim/log.h"
#include "model/limits.h"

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
