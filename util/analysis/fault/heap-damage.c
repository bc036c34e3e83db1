// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/heap-damage.h"

#include "analysis/fault/heap-owner.h"
#include "base/text.h"
#include "runtimes/frames.h"
#include "runtimes/glibc-abi.h"
#include "runtimes/glibc-chunks.h"

#define LEAST_TEXT  4 /* characters */
#define LEAD_IN	    16 /* are shown from before the word */
#define LEAST_BLOCK (CHUNK_MIN - WORD_SIZE)
#define MAX_EXCESS  (4 * KiB)
#define ALIKE_BITS  24 /* in which two elements of an array may differ */

/* Text is shown with what leads up to it, from @floor on. Anything else is one word. */
static void note_bytes(struct damage *damage, const struct facts *f, u64 floor)
{
	u64 word = damage->word, before = facts__text_before(f, word, min(word - floor, LEAD_IN));
	u64 after = facts__text_from(f, word, MAX_DAMAGE - 2 * LEAD_IN);

	damage->is_text = before + after >= LEAST_TEXT &&
			  (after >= WORD_SIZE || !(u8)memory__word(f->memory, word + after) ||
			   before >= LEAST_TEXT);
	/* Four of a pointer's bytes are printable often enough. */
	if (after < WORD_SIZE && space__vma_at(f->space, memory__word(f->memory, word)))
		damage->is_text = false;
	damage->goes_on = damage->is_text && facts__has_text_at(f, word + after);
	damage->address = damage->is_text ? word - before : word;
	damage->size = memory__read(f->memory, damage->address, damage->bytes,
				    damage->is_text ? before + after : WORD_SIZE);
}

/* Whether what is in the word carries on from the end of the block before it. */
static bool carries_on(const struct facts *f, u64 word)
{
	u64 value = memory__word(f->memory, word), last = memory__word(f->memory, word - WORD_SIZE);

	if (facts__text_before(f, word, LEAST_TEXT) == LEAST_TEXT)
		return facts__has_text_at(f, word) || !(u8)value;
	return value && last && !((value ^ last) >> ALIKE_BITS);
}

/* The log has the free of a chunk's first part, but the word may be in one that was merged. */
static void blame_after_free(struct damage *damage, const struct facts *f, u64 reach)
{
	const struct logged_free *free = heap_evidence__free_of(&f->snapshot->heap,
								damage->block.address);

	damage->kind = DAMAGE_AFTER_FREE;
	if (free && !(free->flags & FREE_REUSED) &&
	    damage->word - free->address < glibc_heap__usable_size(free->check_word) + reach)
		damage->free = free;
}

/* One character too many may leave a size that passes, and that leads the walk astray. */
static bool has_stray_size(const struct facts *f, u64 chunk)
{
	u64 word = chunk + WORD_SIZE, size = chunk_size_of(memory__word(f->memory, word)), real;

	/* Old text may lie in the last bytes of a block, which were not asked for. */
	if (facts__text_before(f, word, LEAST_BLOCK) < LEAST_BLOCK || !facts__has_text_at(f, word))
		return false;
	/* Either a terminator has cleared the rest, or the rest is still right. */
	real = glibc_heap__size_by_next(&f->heap.glibc, chunk + CHUNK_HEADER) + WORD_SIZE;
	return size <= UINT8_MAX || (real != size && (real ^ size) <= UINT8_MAX);
}

static void judge_header(struct damage *damage, const struct facts *f)
{
	const struct heap_roots *roots = &f->snapshot->heap.roots;
	const struct glibc_heap *heap = &f->heap.glibc;
	u64 value = memory__word(f->memory, damage->word);

	damage->kind = DAMAGE_OVERFLOW;
	damage->is_sure = carries_on(f, damage->word);
	if (!damage->is_sure && (roots->walk_flags & HEAP_WALK_AT_TOP) && chunk_size_of(value) &&
	    (value & CHUNK_PREV_INUSE) && !(value >> 32)) {
		*damage = (struct damage){ DAMAGE_TOP, .word = damage->word };
		return;
	}
	if (!damage->is_sure && roots->earlier_chunk && has_stray_size(f, roots->sound_chunk)) {
		damage->word = roots->sound_chunk + WORD_SIZE;
		damage->block = glibc_heap__examine(heap, roots->earlier_chunk + CHUNK_HEADER);
	}
	damage->next_size = glibc_heap__size_by_next(heap, damage->word + WORD_SIZE);
	if (!damage->is_sure && value >> 32 && damage->next_size &&
	    glibc_heap__usable_size((u32)value) == damage->next_size) {
		damage->kind = DAMAGE_UNDERFLOW;
		damage->block = (struct heap_block){ damage->word + WORD_SIZE, damage->next_size };
		damage->next_size = 0;
	} else if (glibc_heap__is_linked(heap, damage->block.address)) {
		/* free() would have refused it with that header after it. */
		damage->block.state = BLOCK_IN_BIN;
		blame_after_free(damage, f, WORD_SIZE);
	}
}

/* glibc makes these checks before it locks an arena. */
static bool has_failed_with_the_lock(const struct facts *f)
{
	return f->heap.call.has_failed &&
	       !contains_any(f->abort_message ?: "",
			     LIST("tcache", "invalid pointer", "free(): invalid size", "(fast"));
}

/* glibc changes its chunks in several steps, and a thread may have been stopped between two. */
static bool may_be_half_done(const struct facts *f)
{
	if (f->snapshot->heap.roots.walk_flags & HEAP_WALK_ARENA_BUSY)
		return !has_failed_with_the_lock(f);
	vec__for_each(frame, &f->stack->frames) {
		bool is_interrupted = frame == f->stack->frames.at ?
					      !f->is_trap && !facts__is_from_own_process(f) :
					      frame->found_by == FOUND_BY_SIGNAL_FRAME;

		if (is_interrupted &&
		    (frame__is_runtime(frame) || (!frame->function && !frame->beside_libc)))
			return true;
	}
	return f->heap.call.function && !f->heap.call.has_failed;
}

/* free() has marked its block by the time of this check, and has not yet stored its size. */
static bool is_left_by_the_abort(const struct damage *damage, const struct facts *f)
{
	u64 end = damage->block.address + damage->block.size, header = memory__word(f->memory, end);

	return f->abort_message && !strcmp(f->abort_message, "free(): corrupted unsorted chunks") &&
	       end - damage->word <= WORD_SIZE && chunk_size_of(header) &&
	       !(header & CHUNK_PREV_INUSE) && !(header >> 32);
}

static void judge_walk(struct damage *damage, const struct facts *f)
{
	const struct heap_roots *roots = &f->snapshot->heap.roots;
	struct heap_block block = glibc_heap__examine(&f->heap.glibc,
						      roots->sound_chunk + CHUNK_HEADER);
	u64 word = roots->damaged_word, value;

	if (!word || !block.size || !memory__read_word(f->memory, word, &value))
		return;
	/* A walk that began in the middle may have been on stale headers. */
	if (!(roots->walk_flags & HEAP_WALK_FROM_START) && !f->heap.call.has_failed)
		return;
	*damage = (struct damage){ .word = word, .block = block };
	if (word == block.address + block.size) {
		judge_header(damage, f);
	} else {
		damage->block.state = BLOCK_IN_BIN;
		blame_after_free(damage, f, 0);
		/* A write past the block before may skip the header, and hit just the links. */
		damage->is_sure = word - block.address >= CHUNK_MIN ||
				  facts__text_from(f, block.address, WORD_SIZE) == WORD_SIZE;
		if (!damage->is_sure && roots->earlier_chunk)
			damage->size_before = roots->sound_chunk - roots->earlier_chunk - WORD_SIZE;
	}
	note_bytes(damage, f,
		   damage->kind == DAMAGE_UNDERFLOW ? word : (damage->block.address ?: word));
	if (damage->is_text && damage->word == damage->block.address + damage->block.size)
		damage->excess = max(facts__text_from(f, damage->word, MAX_EXCESS), 1);
	if (is_left_by_the_abort(damage, f) || may_be_half_done(f))
		*damage = (struct damage){};
}

/* The block that had the link may have been handed out since, so only the log can name it. */
static void judge_lists(struct damage *damage, const struct facts *f)
{
	struct bad_link link = glibc_heap__find_bad_link(&f->heap.glibc);

	if (!link.size)
		return;
	*damage = (struct damage){ DAMAGE_AFTER_FREE, .word = link.block,
				   .block = { link.block, link.size, link.state } };
	if (link.block) {
		blame_after_free(damage, f, 0);
		note_bytes(damage, f, link.block);
	}
	vec__for_each(free, &f->snapshot->heap.frees) {
		if (!link.block && (free->flags & FREE_LINK_WRITTEN) &&
		    free->check_word == link.target) {
			damage->free = free;
			damage->word = damage->block.address = free->address;
		}
	}
}

/* Where the heap has @value, as a link or as a size; or 0. */
static u64 find_in_heap(const struct facts *f, u64 value)
{
	if (value < NULL_REACH || space__vma_at(f->space, value))
		return 0;
	vec__for_each(region, &f->memory->regions) {
		for (u64 skip = -region->address % WORD_SIZE; skip + WORD_SIZE <= region->size;
		     skip += WORD_SIZE) {
			u64 word;

			memcpy(&word, region->bytes + skip, WORD_SIZE);
			if (word != value && (word & ~CHUNK_FLAGS) != value)
				continue;
			/* This goes through all threads, so it is asked last. */
			if (facts__may_be_heap(f, region->address))
				return region->address + skip;
			break;
		}
	}
	return 0;
}

static void judge_fault(struct damage *damage, const struct facts *f)
{
	const struct link *link = f->provenance.links;
	bool is_still_there = f->provenance.nr_links && link->address.known && link->is_confirmed;

	if (is_still_there && facts__may_be_heap(f, link->address.value) &&
	    !space__vma_at(f->space, link->value.value))
		damage->word = link->address.value;
	else
		damage->word = find_in_heap(f, f->base.value) ?: find_in_heap(f, f->index.value);
	if (!damage->word)
		return;
	damage->kind = DAMAGE_UNPLACED;
	note_bytes(damage, f, 0);
}

void damage__find(struct damage *damage, const struct facts *f)
{
	const struct allocator_call *call = &f->heap.call;

	judge_walk(damage, f);
	if (!damage->kind && call->has_failed)
		judge_lists(damage, f);
	if (!damage->kind && call->has_failed && f->is_trap)
		judge_fault(damage, f);
	/* A block that has been handed out again has an innocent owner. */
	if (damage->block.address && (damage->kind != DAMAGE_AFTER_FREE || damage->block.state))
		name_pointer_to(damage->owner, f, &damage->block);
}
