// SPDX-License-Identifier: GPL-2.0-only
#include "source/links.h"

#include "model/limits.h"

/* No frame saves more pointers to the stack in a row: that is argv, or the environment. */
#define MAX_STACK_POINTERS 8

static bool is_code(const struct snapshot *snapshot, const struct space *space, u64 word)
{
	u64 address = host__unsigned(&snapshot->host, word);

	if (address < snapshot->host.page_size)
		return false;
	if (vma__allows(space__vma_at(space, address), MAPPING_EXEC))
		return true;
	vec__for_each(module, &space->modules.list) {
		if (module__contains(module, address))
			return true;
	}
	return false;
}

/* A signal's frame holds these, and they need not be valid. */
static bool is_place_of_signal(const struct snapshot *snapshot, u64 word)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			if (word && (word == delivery->ip || word == delivery->sp))
				return true;
		}
	}
	return false;
}

/* Its mapping may be gone, or have been split by a call such as mlock(). */
static bool is_on_stack(const struct vma *stack, u64 sp, u64 word)
{
	return vma__contains(stack, word) || min(word - sp, sp - word) < MAX_STACK_SIZE;
}

/* After an overflow the stack pointer is just below its stack. */
bool snapshot__is_stack(const struct snapshot *snapshot, const struct vma *vma)
{
	snapshot__for_each_ended(thread, snapshot) {
		vec__for_each(delivery, &thread->deliveries) {
			const struct vma *found = space__vma_at(&snapshot->space,
								thread__sp_of(thread, delivery));

			if (!vma__allows(found, MAPPING_WRITE))
				found = space__vma_above(&snapshot->space, delivery->sp);
			if (vma && vma == found)
				return true;
		}
		if (vma__contains(vma, thread->goroutine.sp))
			return true;
	}
	return false;
}

bool snapshot__is_link(const struct snapshot *snapshot, const struct space *space, u64 sp, u64 word)
{
	return is_on_stack(space__vma_at(space, sp), sp, word) || is_code(snapshot, space, word);
}

static void keep_words(const struct region *region, size_t start, size_t end, struct memory *to,
		       size_t max_pieces)
{
	struct region *last = to->regions.nr ? vec__last(&to->regions) : NULL;

	if (last && last->bytes + last->size == region->bytes + start)
		last->size += end - start;
	else if (to->regions.nr < max_pieces)
		memory__add(to, region->address + start,
			    cursor__of(region->bytes + start, end - start));
}

void snapshot__keep_links(const struct snapshot *snapshot, const struct space *space,
			  const struct region *region, struct memory *to, size_t max_pieces)
{
	const struct vma *own = space__vma_at(space, region->address);
	size_t first = -region->address % WORD_SIZE, run = first, at;
	u64 word;

	for (at = first; at + WORD_SIZE <= region->size; at += WORD_SIZE) {
		memcpy(&word, region->bytes + at, WORD_SIZE);
		if (is_on_stack(own, region->address, word) &&
		    !is_place_of_signal(snapshot, word) && !is_code(snapshot, space, word))
			continue;
		if (at > run && at - run <= MAX_STACK_POINTERS * WORD_SIZE)
			keep_words(region, run, at, to, max_pieces);
		if (is_code(snapshot, space, word) || is_place_of_signal(snapshot, word))
			keep_words(region, at, at + WORD_SIZE, to, max_pieces);
		run = at + WORD_SIZE;
	}
	if (at > run && at - run <= MAX_STACK_POINTERS * WORD_SIZE)
		keep_words(region, run, at, to, max_pieces);
}
