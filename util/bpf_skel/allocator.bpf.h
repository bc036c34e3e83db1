/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies what shows whether a block is free: glibc's headers, caches and fast bins, and the log of
 * --heap. Nothing is decided here; runtimes/glibc-heap.c checks all of it again.
 */
#ifndef SEGVMON_BPF_SKEL_ALLOCATOR_BPF_H
#define SEGVMON_BPF_SKEL_ALLOCATOR_BPF_H

#include "../runtimes/glibc-abi.h"
#include "pointees.bpf.h"

#define TLS_MODULES    16
#define TLS_WORDS      24 /* of each */
#define DTV_ENTRY      16ULL
#define ARENA_SEARCH   3 /* words on either side of the pointer to the cache */
#define KEYS_WANTED    2
#define TCACHE_DEPTH   8
#define FAST_LINKS     192 /* in all */
#define MAX_DEEP_FREES 12
#define MAX_REUSED     12
#define LOG_LOOKBACK   4 /* places where a block may begin, at or before a pointer into it */

static __always_inline u64 size_of_block(u64 block)
{
	return chunk_size_of(user_word(block - sizeof(u64)));
}

static __always_inline bool may_be_block(struct crawl *crawl, u64 word)
{
	return word % CHUNK_ALIGN == 0 && find_area(crawl, word) == AREA_HEAP;
}

/* The pointer to a thread's arena lies beside the one to its cache. */
__noinline int find_arena(struct crawl *crawl)
{
	if (!crawl || !crawl->tcache_slot)
		return 0;
#pragma unroll
	for (long i = -ARENA_SEARCH; i <= ARENA_SEARCH; i++) {
		u64 arena = user_word(crawl->tcache_slot + i * sizeof(u64));

		if (i && find_area(crawl, arena) >= AREA_DATA &&
		    may_be_block(crawl, user_word(arena + ARENA_TOP))) {
			crawl->roots.arenas[crawl->thread % HEAP_THREADS] = arena;
			break;
		}
	}
	return 0;
}

/* Notes the thread's cache, if @slot points to one. Returns whether it does. */
__noinline int try_tcache_at(struct crawl *crawl, u64 slot)
{
	u64 word = user_word(slot);

	if (!crawl || !may_be_block(crawl, word) || !tcache_lists_offset(size_of_block(word)))
		return false;
	crawl->roots.tcaches[crawl->thread % HEAP_THREADS] = word;
	crawl->tcache_slot = slot;
	return true;
}

__noinline int try_shim_at(struct crawl *crawl, u64 locals)
{
	if (!crawl || crawl->shim_state || user_word(locals) != SHIM_MAGIC)
		return 0;
	crawl->shim_state = user_word(locals + offsetof(struct shim_locals, state));
	crawl->log = user_word(crawl->shim_state + offsetof(struct shim_state, log));
	crawl->roots.log_flags = user_word(crawl->shim_state + offsetof(struct shim_state, flags));
	if (!crawl->thread)
		crawl->roots.last_freed =
			user_word(locals + offsetof(struct shim_locals, last_freed));
	return 0;
}

/* Searches the start of a module's locals; or after the last, the nearest of a static program's. */
__noinline int search_locals(struct crawl *crawl, u64 module)
{
	u64 locals;

	if (!crawl)
		return false;
	locals = arch_nearest_locals(crawl->thread_pointer, TLS_WORDS * sizeof(u64));
	if (module < TLS_MODULES)
		locals = user_word(user_word(arch_dtv_slot(crawl->thread_pointer)) +
				   (module + 1) * DTV_ENTRY);
	if (find_area(crawl, locals) < AREA_DATA)
		return false;
	try_shim_at(crawl, locals);
	for (u64 i = 0; i < TLS_WORDS; i++) {
		if (try_tcache_at(crawl, locals + i * sizeof(u64)))
			return true;
	}
	return false;
}

static long locals_step(u32 module, struct crawl_loop *loop)
{
	return stop_if(search_locals(loop->crawl, module));
}

/* Thread 0 is this one, and 1 the first, which has the main arena. Returns whether to search it. */
__noinline int choose_thread(struct crawl *crawl, u64 thread)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!crawl || (thread && task->pid == task->tgid))
		return false;
	crawl->thread = thread;
	crawl->tcache_slot = 0;
	crawl->thread_pointer = arch_thread_pointer(thread ? task->group_leader : task);
	return find_area(crawl, crawl->thread_pointer) &&
	       find_area(crawl, user_word(arch_dtv_slot(crawl->thread_pointer)));
}

static __always_inline bool has_glibc(const struct crawl *crawl)
{
	return crawl->roots.tcaches[0] || crawl->roots.tcaches[1];
}

static __always_inline bool may_link_nearby(u64 block, u64 next)
{
	return (next ?: block) >> 32 == block >> 32;
}

/* Where the link in a fast bin's @block leads. Before glibc 2.32 it is not scrambled. */
__noinline u64 next_in_fast_bin(u64 block, u64 link)
{
	u64 next = unscramble_link(block, link);

	return !next || size_of_block(next + CHUNK_HEADER) == size_of_block(block) ? next : link;
}

/* The next chunk's header says whether a block is in a bin, and where the free chunk begins. */
__noinline int copy_neighbours(struct crawl *crawl, struct outbox *out, u64 block)
{
	u64 size, next, merged;

	if (!crawl || block % CHUNK_ALIGN || crawl->area.kind != AREA_HEAP)
		return 0;
	size = size_of_block(block);
	if (!size || size > crawl->area.end - block)
		return 0;
	if (chunk_bin_of(size) < FAST_BINS &&
	    (may_link_nearby(block, unscramble_link(block, crawl->words[0])) ||
	     may_link_nearby(block, crawl->words[0])))
		crawl->wanted_bins |= 1ULL << chunk_bin_of(size);
	next = block - CHUNK_HEADER + size;
	if (!copy_piece(crawl, out, next, CHUNK_HEADER) ||
	    (user_word(next + sizeof(u64)) & CHUNK_PREV_INUSE))
		return 0;
	merged = user_word(next);
	if (merged > size && merged <= next - crawl->area.start)
		copy_piece(crawl, out, next - merged, CHUNK_HEADER);
	return 0;
}

/* Notes the log's tag for a block at @address. Returns whether there is one. */
__noinline int look_up_free(struct crawl *crawl, u64 address)
{
	u64 tag, nr;

	if (!crawl)
		return false;
	tag = user_word(crawl->log + log_slot_of(address) * sizeof(u64));
	if ((tag & TAG_ADDRESS_MASK & ~TAG_REUSED) != address)
		return false;
	nr = crawl->nr_frees;
	opaque(nr);
	if (nr < MAX_FREES && (!(tag & TAG_REUSED) || crawl->nr_reused++ < MAX_REUSED)) {
		crawl->frees[nr] = tag;
		crawl->nr_frees = nr + 1;
	}
	return true;
}

__noinline int look_up_block(struct crawl *crawl, u64 pointer)
{
	if (!crawl || !crawl->log || crawl->area.kind != AREA_HEAP ||
	    (pointer % BLOCK_ALIGN && look_up_free(crawl, pointer)))
		return 0;
	for (u64 i = 0; i < LOG_LOOKBACK; i++) {
		if (look_up_free(crawl, (pointer & -BLOCK_ALIGN) - i * BLOCK_ALIGN))
			break;
	}
	return 0;
}

/* A list of a thread's cache: its first block shows the key, and one may hold the bad pointer. */
__noinline int search_tcache_list(struct crawl *crawl, struct outbox *out, u64 nr, u64 bin)
{
	u64 tcache, lists, block;

	if (!crawl)
		return 0;
	tcache = crawl->roots.tcaches[nr % HEAP_THREADS];
	if (!tcache)
		return 0;
	if (!bin) {
		crawl->depth = 0;
		crawl->list = tcache + tcache_lists_offset(size_of_block(tcache));
		copy_piece(crawl, out, tcache - CHUNK_HEADER, CHUNK_HEADER);
		copy_piece(crawl, out, crawl->list, TCACHE_BINS * sizeof(u64));
	}
	lists = crawl->list;
	if (!crawl->suspect && crawl->depth >= KEYS_WANTED)
		return 0;
	block = user_word(lists + bin * sizeof(u64));
	if (!may_be_block(crawl, block))
		return 0;
	if (crawl->depth++ < KEYS_WANTED)
		copy_piece(crawl, out, block - CHUNK_HEADER, CHUNK_MIN);
	for (int i = 0; i < TCACHE_DEPTH && crawl->suspect; i++) {
		u64 link = user_word(block);

		if (link == crawl->suspect)
			follow(crawl, block, 1);
		block = unscramble_link(block, link);
		if (!may_be_block(crawl, block))
			break;
	}
	return 0;
}

static long tcache_step(u32 i, struct crawl_loop *loop)
{
	search_tcache_list(loop->crawl, loop->out, i / TCACHE_BINS, i % TCACHE_BINS);
	push_batch(loop, false);
	return 0;
}

/* The last block of a list holds a scrambled null, which is the number of its own page. */
static long null_link_step(u32 i, struct crawl_loop *loop)
{
	u64 suspect = loop->crawl->suspect, block = (suspect << LINK_SHIFT) + i * CHUNK_ALIGN, link;

	if (bpf_probe_read_user(&link, sizeof(link), (void *)block))
		return 1;
	if (link == suspect)
		follow(loop->crawl, block, 1);
	return 0;
}

/* Copies the next link of the fast bins that are wanted. Returns false after the last. */
__noinline int copy_fast_link(struct crawl *crawl, struct outbox *out)
{
	u64 list, arena, bin, block, link;

	if (!crawl)
		return false;
	if (crawl->depth && may_be_block(crawl, crawl->link)) {
		block = crawl->link + CHUNK_HEADER;
		link = user_word(block);
		if (link == crawl->suspect && link)
			follow(crawl, block, LEVEL_MASK);
		crawl->depth--;
		crawl->link = copy_piece(crawl, out, block - sizeof(u64), 2 * sizeof(u64)) ?
				      next_in_fast_bin(block, link) :
				      0;
		return true;
	}
	list = crawl->list++;
	if (list >= (u64)HEAP_THREADS * FAST_BINS)
		return false;
	arena = crawl->roots.arenas[list >= FAST_BINS];
	bin = list % FAST_BINS;
	if (!arena || !(crawl->suspect || (crawl->wanted_bins >> bin & 1)))
		return true;
	copy_piece(crawl, out, arena + ARENA_FAST_BINS + bin * sizeof(u64), sizeof(u64));
	crawl->link = user_word(arena + ARENA_FAST_BINS + bin * sizeof(u64));
	crawl->depth = FAST_LINKS / 4;
	return true;
}

static long fast_link_step(u32 i, struct crawl_loop *loop)
{
	int more = copy_fast_link(loop->crawl, loop->out);

	push_batch(loop, false);
	return stop_if(!more);
}

/* Adds the rest of its stack to the entry in @out, if the log still has it. Returns their size. */
__noinline int add_deep_stack(struct crawl *crawl, struct outbox *out)
{
	struct free_entry *entry;
	u64 deep, size;

	if (!crawl || !out)
		return 0;
	entry = (void *)out->payload;
	deep = crawl->log + offsetof(struct free_log, deep_stacks) +
	       entry->serial % DEEP_STACKS * sizeof(struct deep_stack);
	size = user_word(deep + offsetof(struct deep_stack, size));
	opaque(size);
	if (!entry->serial || size > DEEP_STACK ||
	    bpf_probe_read_user(entry + 1, size,
				(void *)(deep + offsetof(struct deep_stack, bytes))) ||
	    user_word(deep) != entry->serial)
		return sizeof(*entry);
	entry->stack_size += size;
	return (int)(sizeof(*entry) + size);
}

/* Writes the entry of tag @nr, and after those the noted ones. Returns its size; -1 at the end. */
__noinline int write_free(struct crawl *crawl, struct outbox *out, u64 nr)
{
	struct free_entry *entry;
	u64 address, tag = 0;

	if (!crawl || !out || nr >= crawl->nr_frees + NR_NOTED_FREES)
		return -1;
	entry = (void *)out->payload;
	address = crawl->shim_state + offsetof(struct shim_state, noted) +
		  (nr - crawl->nr_frees) * sizeof(*entry);
	opaque(nr);
	if (nr < MAX_FREES && nr < crawl->nr_frees) {
		tag = crawl->frees[nr];
		address = crawl->log + offsetof(struct free_log, entries) +
			  (tag >> TAG_ENTRY_SHIFT) * sizeof(*entry);
	}
	/* The ring may have come round to it since. */
	if (bpf_probe_read_user(entry, sizeof(*entry), (void *)address) || !entry->address ||
	    (entry->flags & FREE_UNDONE) ||
	    (tag && entry->address != (tag & TAG_ADDRESS_MASK & ~TAG_REUSED)))
		return 0;
	if (tag & TAG_REUSED) {
		entry->flags |= FREE_REUSED;
		return sizeof(*entry);
	}
	if (tag && entry->address != crawl->roots.sound_chunk + CHUNK_HEADER &&
	    crawl->nr_deep++ >= MAX_DEEP_FREES)
		return sizeof(*entry);
	return add_deep_stack(crawl, out);
}

static long free_step(u32 nr, struct crawl_loop *loop)
{
	int size = write_free(loop->crawl, loop->out, nr);

	if (size > 0)
		push_evidence(loop->ctx, loop->out, SECTION_FREE, size);
	return stop_if(size < 0);
}

#endif
