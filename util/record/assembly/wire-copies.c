// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/wire-copies.h"

#include "arch/arch.h"
#include "bpf_skel/context-samples.h"
#include "format/encode.h"
#include "heap_shim/log.h"
#include "heap_shim/pool.h"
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

static struct logged_free call_of(const struct arch *arch, const u8 *bytes)
{
	const size_t head = offsetof(struct guard_call, stack);
	struct logged_free call;
	struct guard_call from;

	memcpy(&from, bytes, head);
	call = (struct logged_free){ .tai = from.tai,
				     .ns_tid = from.tid,
				     .stack = { from.sp, bytes + head,
						min(from.stack_size, GUARD_STACK) } };
	registers__set(&call.regs, arch->ip, from.ip);
	registers__set(&call.regs, arch->sp, from.sp);
	registers__set(&call.regs, arch->fp, from.fp);
	return call;
}

/* Several registers may have led to one record. */
static void read_guarded(struct snapshot *snapshot, struct cursor *from)
{
	struct chase_evidence *chase = &snapshot->chase;
	const struct arch *arch = snapshot->host.arch;
	const u8 *bytes = from->at;
	struct guarded_block *block;
	struct guard_record record;

	if (chase->blocks.nr == MAX_GUARDED_BLOCKS || !cursor__read(from, &record) ||
	    chase_evidence__block_at(chase, record.start))
		return;
	block = vec__push(&chase->blocks,
			  (struct guarded_block){ record.address, record.size, record.start,
						  record.end, record.flags });
	block->allocated = call_of(arch, bytes + offsetof(struct guard_record, allocated));
	if (record.flags & GUARDED_FREED)
		block->freed = call_of(arch, bytes + offsetof(struct guard_record, freed));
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
	case SECTION_CHASE:
		cursor__read(from, &snapshot->chase.roots);
		return true;
	case SECTION_GUARDED:
		read_guarded(snapshot, from);
		return true;
	case SECTION_FREE:
		read_free(snapshot, from);
		return true;
	default:
		return false;
	}
}
