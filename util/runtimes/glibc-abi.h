/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of glibc's heap since 2.30, for the BPF programs and the reader. */
#ifndef SEGVMON_RUNTIMES_GLIBC_ABI_H
#define SEGVMON_RUNTIMES_GLIBC_ABI_H

#include <linux/types.h>

/* A block follows two words: the size of the chunk before, if that is free, and its own. */
#define CHUNK_HEADER	 16ULL
#define CHUNK_ALIGN	 16ULL
#define CHUNK_MIN	 32ULL
#define CHUNK_PREV_INUSE 1ULL
#define CHUNK_MMAPPED	 2ULL
#define CHUNK_NON_MAIN	 4ULL
#define CHUNK_FLAGS	 7ULL
#define LARGE_CHUNK	 1024ULL

#define TCACHE_BINS 64

#define FAST_BINS	7
#define ARENA_FAST_BINS 16 /* where an arena has their heads */
#define ARENA_TOP	96
#define ARENA_SIZE	2208 /* up to the first chunk after it */

/* Any arena but the main one has heaps that are aligned to this, and begin with a description. */
#define THREAD_HEAP_SIZE (64ULL << 20)
#define HEAP_INFO_OLD	 32 /* its size up to 2.34 */
#define HEAP_INFO_NEW	 48
#define HEAP_INFO_SIZE	 16 /* where it has how much of the heap is in use */

/* Since 2.32 a link is scrambled with its own address, less this many bits. */
#define LINK_SHIFT 12

/* The size that a chunk's header gives, or 0 if no chunk in a heap could have it. */
static inline __u64 chunk_size_of(__u64 header)
{
	__u64 size = header & ~CHUNK_FLAGS;

	return (header & CHUNK_MMAPPED) || size % CHUNK_ALIGN || size < CHUNK_MIN ? 0 : size;
}

/* Of the cache and of the fast bins alike. */
static inline __u64 chunk_bin_of(__u64 size)
{
	return (size - CHUNK_MIN) / CHUNK_ALIGN;
}

static inline __u64 unscramble_link(__u64 address, __u64 link)
{
	return link ^ address >> LINK_SHIFT;
}

/* Where a thread's cache has its lists, by the size of its own chunk; 0 if it is no known cache. */
static inline __u64 tcache_lists_offset(__u64 size)
{
	if (size == 0x290) /* 2.30 to 2.41 */
		return 128;
	return size == 0x300 ? 152 : 0; /* 2.42 and 2.43 */
}

#endif
