/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of the library that --heap preloads. It lives in other people's processes, so it
 * links only libc and takes no lock. Once started, it makes system calls only for guards.
 * It must load on glibc 2.17, which lacks even fstat().
 */
#ifndef SEGVMON_HEAP_SHIM_SHIM_H
#define SEGVMON_HEAP_SHIM_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include "heap_shim/log.h"
#include "model/codes.h"
#include "runtimes/glibc-abi.h"

#define EXPORTED __attribute__((visibility("default")))

/* Where a free was called from. */
struct caller {
	__u64 ip, sp, fp;
};

#define THIS_CALLER                                                                         \
	((struct caller){ (__u64)__builtin_return_address(0), (__u64)__builtin_dwarf_cfa(), \
			  *(__u64 *)__builtin_frame_address(0) })

extern struct shim_state shim;

/* Finds the real allocator, and starts the log. Later calls do nothing. */
void shim__start(void);
/* @free is the real one. */
void operators__start(const void *free);
bool is_in_same_object(const void *a, const void *b);

struct moment {
	__u64 tai;
	__u64 readable; /* how much of the stack is, from the caller's pointer up */
	__u32 tid;
};

struct moment log__moment(__u64 sp);
void log__start(__u64 flags);
/* Only before the first allocation. */
void log__stop(void);
/* The program is about to forbid itself the CPU's counter. */
void log__stop_counting(void);
/* Finds the functions that limits.c stands in front of. */
void limits__start(void);
/* Call it before the real free, after which another thread may own the block. */
void log__note_free(void *block, __u64 ip, __u64 sp, __u64 fp, __u16 flags);

static inline void log__free(void *block, struct caller caller, __u16 flags)
{
	if (block && shim.log)
		log__note_free(block, caller.ip, caller.sp, caller.fp, flags);
}

/* The block's tag, if the log has it as free; or NULL. */
static inline volatile __u64 *log__tag_of_freed(const void *block)
{
	volatile __u64 *tag;

	if (!shim.log || !block)
		return NULL;
	tag = &((struct free_log *)shim.log)->tags[log_slot_of((__u64)block)];
	return (*tag & TAG_ADDRESS_MASK) == (__u64)block ? tag : NULL;
}

/* glibc's. The empty asm hides from the compiler that this lies outside the block. */
static inline __u64 header_of(const __u64 *block)
{
	__asm__("" : "+r"(block));
	return block[-1];
}

/* Forgets the frees of all blocks that began after @start and before @end. */
void log__forget_within(__u64 start, __u64 end);

/* Whether the block of @tag ends where it did when it was freed. Most that are handed out do. */
static inline bool log__is_same_extent(__u64 tag, const __u64 *block)
{
	const struct free_log *log = (struct free_log *)shim.log;

	return (shim.flags & FREE_LOG_OTHER_ALLOCATOR) ||
	       !((log->entries[tag >> TAG_ENTRY_SHIFT].check_word ^ header_of(block)) &
		 -BLOCK_ALIGN);
}

void log__note_bad_link(__u64 tag, __u64 link);

/*
 * A block from a thread's cache has its key cleared, and still has its link, which is now the head
 * of the list. If that is bad, only the next malloc() fails, and nothing there leads to this block.
 */
static inline void log__check_link(__u64 tag, const __u64 *block)
{
	__u64 link;

	if ((shim.flags & FREE_LOG_OTHER_ALLOCATOR) || block[1] ||
	    chunk_bin_of(chunk_size_of(header_of(block))) >= TCACHE_BINS)
		return;
	link = unscramble_link((__u64)block, block[0]);
	if (link % CHUNK_ALIGN || (link && link >> 32 != (__u64)block >> 32))
		log__note_bad_link(tag, link);
}

/* A new block may be made of many that were freed. */
static inline __attribute__((always_inline)) void *log__allocation(void *block, size_t size)
{
	volatile __u64 *slot = log__tag_of_freed(block);
	__u64 tag = slot ? *slot : 0;

	if (slot) {
		log__check_link(tag, block);
		*slot = tag | TAG_REUSED;
	}
	if (block && shim.log && size > BLOCK_ALIGN && !(slot && log__is_same_extent(tag, block)))
		log__forget_within((__u64)block, (__u64)block + size);
	return block;
}

/* For a realloc() that turns out not to have freed the block. */
static inline void log__take_back(void *block)
{
	volatile __u64 *tag = log__tag_of_freed(block);

	if (tag) {
		((struct free_log *)shim.log)->entries[*tag >> TAG_ENTRY_SHIFT].flags |=
			FREE_UNDONE;
		*tag |= TAG_REUSED;
	}
}

#endif
