/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of following pointers: a queue of them, and a batch of the memory that they lead to. */
#ifndef SEGVMON_BPF_SKEL_POINTEES_BPF_H
#define SEGVMON_BPF_SKEL_POINTEES_BPF_H

#include "../heap_shim/log.h"
#include "handlers.bpf.h"
#include "scratch.bpf.h"

#define MAX_NODES    256
#define NR_SEEN	     512
#define NR_AREAS     16
#define MAX_LOOKUPS  96
#define LEAST_TARGET (64 * 1024ULL)
#define LEVEL_MASK   7ULL
#define NODE_WORDS   16 /* in which further pointers are looked for */
#define MAX_PIECE    1024ULL
#define MAX_FREES    48

/* A read that fails takes a kernel fault, which is charged to the budget as this many bytes. */
#define COST_OF_MISS 512

/* A mapping, or the part of a gap that is known. */
struct area {
	u64 start, end;
	u64 kind;
};

enum { AREA_OFF_LIMITS, AREA_CONSTANTS, AREA_DATA, AREA_HEAP };

struct chase {
	u64 queue[MAX_NODES]; /* each an aligned address, plus its level */
	u64 seen[NR_SEEN];
	u64 salt; /* so that seen[] needs no clearing */
	struct area areas[NR_AREAS];
	struct area area; /* the one that was last asked for */
	struct lookup lookup;
	struct range copied_stack;
	u64 words[NODE_WORDS];
	u64 words_size, level;
	u8 code[64];
	s64 budget;
	u32 head, tail, nr_lookups, batched;
	u32 has_trap;
	struct signal signal; /* whose registers and stack are being queued */
	u64 thread_pointer, thread, tcache_slot; /* likewise, whose locals are being searched */

	u64 suspect; /* the bad pointer, if it could be a scrambled link; or 0 */
	u64 wanted_bins, link, list, depth; /* for the walk of the allocator's lists */
	struct heap_roots roots;
	u64 shim_state, log;
	u64 frees[MAX_FREES]; /* tags of the log */
	u32 nr_frees, nr_reused;
};

static __always_inline bool may_be_pointer(u64 word)
{
	return word >= LEAST_TARGET && word < USER_ADDR_LIMIT;
}

static __always_inline u64 kind_of_vma(struct vm_area_struct *vma)
{
	u64 flags = read_word(vma, vm_flags);

	if (is_hands_off(flags) || (flags & MAPPING_EXEC) || !(flags & MAPPING_READ))
		return AREA_OFF_LIMITS;
	if (!(flags & MAPPING_WRITE))
		return read_word(vma, anon_vma) ? AREA_CONSTANTS : AREA_OFF_LIMITS;
	return read_word(vma, vm_file) ? AREA_DATA : AREA_HEAP;
}

/* Sets chase->area to what is around @address, and returns its kind. */
__noinline u64 find_area(struct chase *chase, u64 address)
{
	struct vm_area_struct *vma;

	if (!chase || !may_be_pointer(address))
		return AREA_OFF_LIMITS;
	for (int i = 0; i < NR_AREAS; i++) {
		if (address >= chase->areas[i].start && address < chase->areas[i].end) {
			chase->area = chase->areas[i];
			return chase->area.kind;
		}
	}
	if (chase->nr_lookups++ >= MAX_LOOKUPS ||
	    descend_to_vma(&chase->lookup, current_mm(), address))
		return AREA_OFF_LIMITS;
	vma = (void *)chase->lookup.vma;
	chase->area.start = vma ? read_word(vma, vm_start) : address;
	chase->area.end = chase->lookup.last == -1ULL ? -1ULL : chase->lookup.last + 1;
	chase->area.kind = vma ? kind_of_vma(vma) : AREA_OFF_LIMITS;
	chase->areas[(chase->area.end * GOLDEN_RATIO >> 32) % NR_AREAS] = chase->area;
	return chase->area.kind;
}

/* Queues @word, if it points to something new that is worth a copy. */
__noinline int follow(struct chase *chase, u64 word, u64 level)
{
	u64 address = word & ~LEVEL_MASK, tag, *seen, tail;

	if (!chase || !may_be_pointer(word))
		return 0;
	tag = address + chase->salt;
	seen = &chase->seen[(tag * GOLDEN_RATIO >> 32) % NR_SEEN];
	tail = chase->tail;
	opaque(tail);
	if (*seen == tag || tail >= MAX_NODES)
		return 0;
	*seen = tag;
	if (find_area(chase, address)) {
		chase->queue[tail] = address | (level & LEVEL_MASK);
		chase->tail = tail + 1;
	}
	return 0;
}

/* Adds @size bytes at @address to the batch in @out. Returns whether they could be read. */
__noinline int copy_piece(struct chase *chase, struct outbox *out, u64 address, u64 size)
{
	struct piece *piece;
	u64 at;

	if (!chase || !out)
		return false;
	at = chase->batched;
	opaque(at);
	opaque(size);
	if (!size || size > MAX_PIECE || at > PAYLOAD_MAX - sizeof(*piece) - MAX_PIECE)
		return false;
	piece = (void *)out->payload + at;
	if (bpf_probe_read_user(piece + 1, size, (void *)address)) {
		chase->budget -= COST_OF_MISS;
		return false;
	}
	piece->address = address;
	piece->size = size;
	chase->batched = at + sizeof(*piece) + (size + 7) / 8 * 8;
	chase->budget -= (s64)size;
	return true;
}

struct chase_loop {
	void *ctx;
	struct outbox *out;
	struct chase *chase;
};

/* No step adds more than MAX_PIECE bytes in all, so this leaves room for the next. */
static __always_inline void push_batch(struct chase_loop *loop, bool even_if_short)
{
	u32 batched = loop->chase->batched;

	if (batched > PAYLOAD_MAX - 2 * MAX_PIECE - 256 || (batched && even_if_short)) {
		push_evidence(loop->ctx, loop->out, SECTION_POINTEES, batched);
		loop->chase->batched = 0;
	}
}

#endif
