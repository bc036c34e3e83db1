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

struct crawl {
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
	u32 has_trap, nr_run_ups;
	struct signal signal; /* whose registers and stack are being queued */
	u64 thread_pointer, thread, tcache_slot; /* likewise, whose locals are being searched */

	u64 suspect; /* the bad pointer, if it could be a scrambled link; or 0 */
	u64 wanted_bins, link, list, depth; /* for the walk of the allocator's lists */
	struct heap_roots roots;
	u64 shim_state, log;
	u64 frees[MAX_FREES]; /* tags of the log */
	u32 nr_frees, nr_reused, nr_deep;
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

/* Sets crawl->area to what is around @address, and returns its kind. */
__noinline u64 find_area(struct crawl *crawl, u64 address)
{
	struct vm_area_struct *vma;

	if (!crawl || !may_be_pointer(address))
		return AREA_OFF_LIMITS;
	for (int i = 0; i < NR_AREAS; i++) {
		if (address >= crawl->areas[i].start && address < crawl->areas[i].end) {
			crawl->area = crawl->areas[i];
			return crawl->area.kind;
		}
	}
	if (crawl->nr_lookups++ >= MAX_LOOKUPS ||
	    descend_to_vma(&crawl->lookup, current_mm(), address))
		return AREA_OFF_LIMITS;
	vma = (void *)crawl->lookup.vma;
	crawl->area.start = vma ? read_word(vma, vm_start) : address;
	crawl->area.end = crawl->lookup.last == -1ULL ? -1ULL : crawl->lookup.last + 1;
	crawl->area.kind = vma ? kind_of_vma(vma) : AREA_OFF_LIMITS;
	crawl->areas[(crawl->area.end * GOLDEN_RATIO >> 32) % NR_AREAS] = crawl->area;
	return crawl->area.kind;
}

/* Queues @word, if it points to something new that is worth a copy. */
__noinline int follow(struct crawl *crawl, u64 word, u64 level)
{
	u64 address = word & ~LEVEL_MASK, tag, *seen, tail;

	if (!crawl || !may_be_pointer(word))
		return 0;
	tag = address + crawl->salt;
	seen = &crawl->seen[(tag * GOLDEN_RATIO >> 32) % NR_SEEN];
	tail = crawl->tail;
	opaque(tail);
	if (*seen == tag || tail >= MAX_NODES)
		return 0;
	*seen = tag;
	if (find_area(crawl, address)) {
		crawl->queue[tail] = address | (level & LEVEL_MASK);
		crawl->tail = tail + 1;
	}
	return 0;
}

/* Adds @size bytes at @address to the batch in @out. Returns whether they could be read. */
__noinline int copy_piece(struct crawl *crawl, struct outbox *out, u64 address, u64 size)
{
	struct piece *piece;
	u64 at;

	if (!crawl || !out)
		return false;
	at = crawl->batched;
	opaque(at);
	opaque(size);
	if (!size || size > MAX_PIECE || at > PAYLOAD_MAX - sizeof(*piece) - MAX_PIECE)
		return false;
	piece = (void *)out->payload + at;
	if (bpf_probe_read_user(piece + 1, size, (void *)address)) {
		crawl->budget -= COST_OF_MISS;
		return false;
	}
	piece->address = address;
	piece->size = size;
	crawl->batched = at + sizeof(*piece) + (size + 7) / 8 * 8;
	crawl->budget -= (s64)size;
	return true;
}

struct crawl_loop {
	void *ctx;
	struct outbox *out;
	struct crawl *crawl;
};

/* No step adds more than MAX_PIECE bytes in all, so this leaves room for the next. */
static __always_inline void push_batch(struct crawl_loop *loop, bool even_if_short)
{
	u32 batched = loop->crawl->batched;

	if (batched > PAYLOAD_MAX - 2 * MAX_PIECE - 256 || (batched && even_if_short)) {
		push_evidence(loop->ctx, loop->out, SECTION_POINTEES, batched);
		loop->crawl->batched = 0;
	}
}

#endif
