// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/pointees.h"

#include "arch/arch.h"
#include "bpf_skel/context-samples.h"
#include "heap_shim/log.h"
#include "model/limits.h"

#define MAX_POINTEES (MAX_CRASH_REGIONS / 2)

static void read_pieces(struct pointees *pointees, struct cursor *from)
{
	struct piece piece;

	while (from->left && cursor__read(from, &piece)) {
		space__add_memory(&pointees->memory, piece.address,
				  cursor__slice(from, piece.size));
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

bool pointees__read(struct pointees *pointees, struct snapshot *snapshot, u16 type,
		    struct cursor *from)
{
	struct environment *environment = &pointees->withheld.environment;
	struct cursor piece = *from;
	struct memory memory;

	switch (type) {
	case SECTION_MEMORY:
		/* It is only noted here, and its reader takes it. */
		if (cursor__read(&piece, &memory) && memory.is_undumpable)
			space__add_memory(&pointees->withheld.undumpable, memory.address, piece);
		return false;
	case SECTION_OPERAND:
		if (cursor__read(from, &memory))
			space__add_memory(&pointees->memory, memory.address, *from);
		return true;
	case SECTION_POINTEES:
		read_pieces(pointees, from);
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

void pointees__add_to(struct pointees *pointees, struct snapshot *snapshot)
{
	struct environment *environment = &pointees->withheld.environment;

	environment__index(environment, snapshot->context.arguments);
	if (snapshot->process.flags & PROCESS_UNDUMPABLE)
		return;
	space__sort_memory(&pointees->memory);
	environment__cut(environment, &pointees->memory, CUT_SUSPECT_TEXT, &snapshot->space,
			 MAX_POINTEES);
}

void pointees__exit(struct pointees *pointees)
{
	space__exit(&pointees->memory);
	withheld__exit(&pointees->withheld);
}
