/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks one of glibc's heaps from header to header, until a word is not as malloc leaves it. This
 * is compiled for BPF too, so whoever includes it first defines HEAP_WALK_FUNCTION and struct
 * heap_reader, and later load_heap_word().
 */
#ifndef SEGVMON_RUNTIMES_GLIBC_WALK_H
#define SEGVMON_RUNTIMES_GLIBC_WALK_H

#include "../model/codes.h"
#include "glibc-abi.h"

#define HEAP_GRAIN 4096ULL /* a heap ends at a multiple of this */

struct chunk_walk {
	__u64 start, end; /* of the heap's chunks */
	__u64 arena, top; /* 0 if not known; the second also if it is in another heap */
	__u64 wrong_flags; /* that no header of this heap has */
	__u64 at, before, earlier; /* three chunks, backwards; 0 where there is none yet */
	__u64 damaged; /* the word's address, once there is one */
	__u64 word;
	struct heap_reader reader;
};

enum chunk_step {
	CHUNK_SOUND,
	CHUNK_DAMAGED,
	CHUNK_HALF_FREED, /* damaged, or free() has stopped half way; the next is sound */
	CHUNK_LAST,
	CHUNK_UNKNOWN,
};

/* The includer's. It sets walk->word, and returns whether it could. */
static inline int load_heap_word(struct chunk_walk *walk, __u64 address);

/* 0 if it cannot be read. */
static inline __u64 heap_word(struct chunk_walk *walk, __u64 address)
{
	return load_heap_word(walk, address) ? walk->word : 0;
}

static inline int chunk_walk__has(const struct chunk_walk *walk, __u64 address)
{
	return address >= walk->start && address < walk->end;
}

static inline void chunk_walk__set_arena(struct chunk_walk *walk, __u64 arena)
{
	__u64 top = arena ? heap_word(walk, arena + ARENA_TOP) : 0;

	walk->arena = arena;
	walk->top = chunk_walk__has(walk, top) ? top : 0;
}

/* Takes up the heap that brk has made. @tcache and @arena are those of the first thread. */
static inline int chunk_walk__enter_main(struct chunk_walk *walk, __u64 start, __u64 end,
					 __u64 tcache, __u64 arena)
{
	__u64 size;

	if (tcache < start + CHUNK_HEADER || tcache >= end)
		return 0;
	walk->start = start = (start + CHUNK_ALIGN - 1) & -CHUNK_ALIGN;
	walk->end = end;
	walk->wrong_flags = CHUNK_NON_MAIN;
	/* A static program has its thread-local storage there first. */
	size = chunk_size_of(heap_word(walk, start + sizeof(__u64)));
	if (!size || size > tcache - start || heap_word(walk, start))
		walk->start = tcache - CHUNK_HEADER;
	chunk_walk__set_arena(walk, arena);
	return 1;
}

/* Takes up the heap of another arena that @address is in. Returns whether there is one. */
static inline int chunk_walk__enter_other(struct chunk_walk *walk, __u64 address)
{
	__u64 base = address & -THREAD_HEAP_SIZE, arena = heap_word(walk, base), size, info_size;

	/* An arena follows the description of its first heap. */
	info_size = arena % THREAD_HEAP_SIZE;
	if (info_size != HEAP_INFO_OLD && info_size != HEAP_INFO_NEW)
		return 0;
	size = heap_word(walk, base + HEAP_INFO_SIZE);
	if (size % HEAP_GRAIN || size > THREAD_HEAP_SIZE || address - base >= size)
		return 0;
	walk->start = base + info_size + (arena - info_size == base ? ARENA_SIZE : 0);
	walk->end = base + size;
	walk->wrong_flags = 0;
	chunk_walk__set_arena(walk, arena);
	return 1;
}

/* Whether a thread may be half way through a change. An only thread takes no lock. */
static inline int chunk_walk__is_locked(struct chunk_walk *walk)
{
	return !walk->arena || (__u32)heap_word(walk, walk->arena);
}

static inline void chunk_walk__begin(struct chunk_walk *walk, __u64 chunk)
{
	walk->at = chunk;
	walk->before = walk->earlier = 0;
}

static inline void chunk_walk__pass(struct chunk_walk *walk, __u64 size)
{
	walk->earlier = walk->before;
	walk->before = walk->at;
	walk->at += size;
}

static inline void chunk_walk__note_damage(const struct chunk_walk *walk, __u64 flags,
					   struct heap_roots *roots)
{
	roots->earlier_chunk = walk->earlier;
	roots->sound_chunk = walk->before;
	roots->damaged_word = walk->damaged;
	roots->walk_flags = flags |
			    (walk->damaged == walk->top + sizeof(__u64) ? HEAP_WALK_AT_TOP : 0);
}

static inline int may_be_bin_link(__u64 link)
{
	return link % sizeof(__u64) == 0 && link >= 16 * HEAP_GRAIN && !(link >> 52);
}

static inline int chunk_walk__fail(struct chunk_walk *walk, __u64 word)
{
	walk->damaged = word;
	return CHUNK_DAMAGED;
}

/* The header at walk->at says that the chunk before it is free. */
HEAP_WALK_FUNCTION int chunk_walk__check_free(struct chunk_walk *walk, __u64 header)
{
	__u64 chunk, size, links;

	if (!walk || !load_heap_word(walk, walk->at))
		return CHUNK_UNKNOWN;
	chunk = walk->before;
	size = walk->at - chunk;
	links = chunk + CHUNK_HEADER;
	/* Either the size at its end was written, or an overflow has cleared the header's flag. */
	if (walk->word != size) {
		__u64 next = heap_word(walk, links), after = walk->at + chunk_size_of(header);

		if (may_be_bin_link(next) &&
		    heap_word(walk, next + CHUNK_HEADER + sizeof(__u64)) == chunk)
			return chunk_walk__fail(walk, walk->at);
		if (chunk_size_of(heap_word(walk, after + sizeof(__u64))) - 1 >= walk->end - after)
			return chunk_walk__fail(walk, walk->at + sizeof(__u64));
		walk->damaged = walk->at + ((__u8)header ? 0 : sizeof(__u64));
		return CHUNK_HALF_FREED;
	}
	/* A large chunk has two more links, which may be null. */
	for (__u64 i = 0; i < 4 && (i < 2 || size >= LARGE_CHUNK); i++) {
		if (load_heap_word(walk, links + i * sizeof(__u64)) &&
		    !may_be_bin_link(walk->word) && (i < 2 || walk->word))
			return chunk_walk__fail(walk, links + i * sizeof(__u64));
	}
	return CHUNK_SOUND;
}

/* Judges the chunk at walk->at, and moves past it if it is sound. Returns an enum chunk_step. */
static inline int chunk_walk__step(struct chunk_walk *walk)
{
	__u64 at = walk->at, header, size, limit;
	int step;

	/* A heap that is full ends in two short headers. */
	if (at + CHUNK_MIN >= walk->end)
		return CHUNK_LAST;
	if (!load_heap_word(walk, at + sizeof(__u64)))
		return CHUNK_UNKNOWN;
	header = walk->word;
	size = chunk_size_of(header);
	limit = at < walk->top ? walk->top : walk->end;
	if (!size || size > limit - at || (header & walk->wrong_flags)) {
		/* So does a part of one, where the program itself has moved the break. */
		if ((header & ~CHUNK_FLAGS) == CHUNK_HEADER && -at % HEAP_GRAIN <= CHUNK_MIN)
			return CHUNK_UNKNOWN;
		if (!walk->top && walk->wrong_flags && at % HEAP_GRAIN == 0)
			return CHUNK_UNKNOWN;
		return chunk_walk__fail(walk, at + sizeof(__u64));
	}
	if (at == walk->top)
		return (at + size) % HEAP_GRAIN || !(header & CHUNK_PREV_INUSE) ?
			       chunk_walk__fail(walk, at + sizeof(__u64)) :
			       CHUNK_LAST;
	if (walk->before && !(header & CHUNK_PREV_INUSE)) {
		step = chunk_walk__check_free(walk, header);
		if (step != CHUNK_SOUND)
			return step;
	}
	chunk_walk__pass(walk, size);
	return CHUNK_SOUND;
}

#endif
