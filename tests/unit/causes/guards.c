// SPDX-License-Identifier: GPL-2.0-only
#include "example.h"

#define POOL  UNMAPPED
#define GUARD (POOL + 2 * PAGE)
#define BLOCK (GUARD - 32)

static struct guarded_block *add_block(struct synthetic *s, u64 distance, u32 flags)
{
	struct guarded_block block = { BLOCK + distance, 24, POOL + distance,
				       POOL + distance + 3 * PAGE, flags };

	s->snapshot.chase.roots = (struct chase_roots){ .flags = GUARDS_ON, POOL, POOL + MiB };
	return vec__push(&s->snapshot.chase.blocks, block);
}

static void start_complaint(struct synthetic *s, enum complaint complaint, u64 address, u32 flags)
{
	start_in_call(s, SIGABRT, SI_TKILL, 0);
	s->signal->flags |= SIGNAL_FROM_SELF;
	add_block(s, 0, flags);
	s->snapshot.chase.roots.complaint = complaint;
	s->snapshot.chase.roots.complaint_address = address;
}

EXAMPLE(write_into_a_guard, guard_overflow, guard_freed, "a write 8 bytes past the end")
{
	start_write(s, STORE, GUARD, GUARD);
	add_block(s, 0, 0);
}

EXAMPLE(index_into_a_freed_neighbour, guard_overflow, guard_freed, "past the end of a block of 24")
{
	start_read(s, LOAD_BYTE_AT, BLOCK, BLOCK + 3 * PAGE);
	REG(s, RSI) = 3 * PAGE;
	add_block(s, 0, 0);
	add_block(s, 3 * PAGE, GUARDED_FREED);
}

/* A library that bypasses the preload has handed it the block, and it looks for a header. */
EXAMPLE(glibc_frees_a_guarded_block, wild, guard_overflow, "")
{
	struct guarded_block *block;

	start_read(s, LOAD, POOL + PAGE - 8, POOL + PAGE - 8);
	put_in_libc(s, "free");
	block = add_block(s, 0, 0);
	block->address = POOL + PAGE;
}

EXAMPLE(margin_was_written, guard_overflow, guard_unset, "written 2 bytes before the start")
{
	start_complaint(s, COMPLAINT_MARGIN, BLOCK - 2, 0);
}

EXAMPLE(read_of_a_freed_block, guard_freed, guard_overflow, "a read at offset 8")
{
	start_read(s, LOAD, BLOCK + 8, BLOCK + 8);
	add_block(s, 0, GUARDED_FREED);
}

EXAMPLE(stray_read_of_a_freed_blocks_page, wild, guard_freed, "")
{
	start_read(s, LOAD, BLOCK - 2000, BLOCK - 2000);
	add_block(s, 0, GUARDED_FREED);
}

EXAMPLE(guarded_block_freed_twice, guard_freed, guard_overflow, "Double free")
{
	start_complaint(s, COMPLAINT_BAD_FREE, BLOCK, GUARDED_FREED);
}

EXAMPLE(free_inside_a_guarded_block, abort, guard_freed, "")
{
	start_complaint(s, COMPLAINT_BAD_FREE, BLOCK + 8, 0);
}

EXAMPLE(pointer_that_was_never_set, guard_unset, guard_overflow, "offset 16")
{
	start_refused(s, LOAD_FIELD, UNSET_TAG | (BLOCK + 16));
	add_block(s, 0, 0);
}

EXAMPLE(tag_on_a_word_of_no_block, noncanonical, guard_unset, "")
{
	start_refused(s, LOAD, UNSET_TAG | (BLOCK + 24));
	add_block(s, 0, 0);
}
