// SPDX-License-Identifier: GPL-2.0-only
/* Freed blocks, and faults in the allocator. */
#include "example.h"
#include "model/clock-steps.h"

#define TCACHE	   (SYNTHETIC_DATA + 0x10)
#define BLOCK	   (SYNTHETIC_DATA + 0x2c0)
#define TCACHE_KEY 0x9b3c51e2d7a4f608ULL

/* The only block in a thread's cache has been taken for a list's node, and its link followed. */
static void start_on_link(struct synthetic *s, u64 second_word)
{
	u64 heap[96] = { [1] = 0x291, [18] = BLOCK - 32 };
	u64 *cached = &heap[(BLOCK - 32 - SYNTHETIC_DATA) / WORD_SIZE], *block = cached + 4;

	cached[-1] = block[-1] = block[3] = 0x21;
	cached[1] = TCACHE_KEY;
	block[0] = BLOCK / PAGE;
	block[1] = second_word;
	start_read(s, LOAD, block[0], block[0]);
	synthetic__memory(s, SYNTHETIC_DATA, heap, sizeof(heap));
	s->snapshot.heap.roots.tcaches[0] = TCACHE;
}

EXAMPLE(link_of_a_cached_block, freed, heap_corruption, "se after free")
{
	start_on_link(s, TCACHE_KEY);
}

/* Left as it was stamped, the free would seem to come after the crash. */
EXAMPLE(freed_before_the_clock_was_set_back, freed, heap_corruption, "freed 3 s earlier")
{
	struct clock_step step;

	start_on_link(s, TCACHE_KEY);
	s->signal->tai += 3600 * NSEC_PER_SEC;
	step.after = s->signal->tai - NSEC_PER_SEC;
	step.before = step.after + 3600 * NSEC_PER_SEC;
	vec__push(&s->snapshot.heap.frees,
		  (struct logged_free){ BLOCK, step.before - 2 * NSEC_PER_SEC, 0x21 });
	snapshot__undo_clock_steps(&s->snapshot, &step, 1);
}

EXAMPLE(link_left_in_a_block_in_use, wild, freed, "Wild pointer")
{
	start_on_link(s, ~TCACHE_KEY);
}

EXAMPLE(link_under_another_allocator, wild, freed, "Wild pointer")
{
	start_on_link(s, TCACHE_KEY);
	s->snapshot.heap.roots.tcaches[0] = 0;
}

static void start_in_libc(struct synthetic *s, const char *function)
{
	start_read(s, LOAD, UNMAPPED + 8, UNMAPPED + 8);
	put_in_libc(s, function);
}

EXAMPLE(fault_in_malloc, heap_corruption, freed, "this stack is innocent")
{
	start_in_libc(s, "malloc");
}

EXAMPLE(bad_pointer_to_free, wild, heap_corruption, "Wild pointer")
{
	start_in_libc(s, "free");
}
