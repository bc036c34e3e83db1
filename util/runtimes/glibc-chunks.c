// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/glibc-chunks.h"

#include "runtimes/glibc-abi.h"

#define REACH	   (64 * KiB)
#define SURE_LINKS 4 /* few chains of stale headers are as long */

struct search {
	const struct memory *memory;
	const struct vma *vma;
	u64 address, low;
	bool is_passed[REACH / CHUNK_ALIGN + 1];
};

/* 0 unless the header is at hand, and its chunk ends within the mapping. */
static u64 size_at(const struct search *s, u64 chunk)
{
	u64 size = chunk_size_of(memory__word(s->memory, chunk + WORD_SIZE));

	return chunk < s->vma->end && size <= s->vma->end - chunk ? size : 0;
}

static bool leads_on(const struct search *s, u64 chunk, u64 size)
{
	u64 next = chunk + size;

	return size_at(s, next) &&
	       ((memory__word(s->memory, next + WORD_SIZE) & CHUNK_PREV_INUSE) ||
		memory__word(s->memory, next) == size);
}

/* Goes from header to header up to the chunk that has the address. Returns that, or 0. */
static u64 follow_chain(struct search *s, u64 chunk, int *links)
{
	for (u64 size; (size = size_at(s, chunk)); chunk += size, ++*links) {
		bool *is_passed = &s->is_passed[(chunk - s->low) / CHUNK_ALIGN];

		if (s->address < chunk + size + WORD_SIZE)
			return chunk;
		if (*is_passed || !leads_on(s, chunk, size))
			break;
		*is_passed = true;
	}
	return 0;
}

static u64 mapped_size_at(const struct search *s, u64 chunk, u64 page_size)
{
	u64 header = chunk % page_size ? 0 : memory__word(s->memory, chunk + WORD_SIZE);
	u64 size = header - CHUNK_MMAPPED;

	if (size % page_size || size > s->vma->end - chunk || s->address - chunk >= size ||
	    memory__word(s->memory, chunk))
		return 0;
	return size;
}

/*
 * Stale headers lie about in blocks, but no true chunk leads to one. So the chain that begins
 * first is the true one.
 */
struct heap_block glibc_heap__block_at(const struct glibc_heap *heap, u64 address)
{
	const struct vma *vma = space__vma_at(&heap->snapshot->space, address);
	struct search s = { heap->memory, vma, address };
	u64 best = 0;

	if (!heap->is_in_use || !vma__allows(vma, MAPPING_WRITE) ||
	    (vma->flags & (MAPPING_FILE | MAPPING_STACK)))
		return (struct heap_block){};
	s.low = (address - min(address - vma->start, REACH)) & -CHUNK_ALIGN;
	for (u64 first = s.low; first + WORD_SIZE <= address; first += CHUNK_ALIGN) {
		u64 mapped = mapped_size_at(&s, first, heap->snapshot->host.page_size);
		int links = 0;
		u64 chunk = follow_chain(&s, first, &links);

		if (mapped && address >= first + CHUNK_HEADER)
			return (struct heap_block){ first + CHUNK_HEADER, mapped - CHUNK_HEADER };
		if (chunk && (links >= SURE_LINKS || first == vma->start ||
			      leads_on(&s, chunk, size_at(&s, chunk)))) {
			best = chunk;
			break;
		}
		if (chunk && links && !best)
			best = chunk;
	}
	if (!best || address < best + CHUNK_HEADER)
		return (struct heap_block){};
	return glibc_heap__examine(heap, best + CHUNK_HEADER);
}

u64 glibc_heap__size_by_next(const struct glibc_heap *heap, u64 block)
{
	struct search s = { heap->memory, space__vma_at(&heap->snapshot->space, block) };

	for (u64 size = CHUNK_MIN; s.vma && size < REACH; size += CHUNK_ALIGN) {
		u64 chunk = block - CHUNK_HEADER + size, its = size_at(&s, chunk);

		if (its && (chunk + its == s.vma->end || leads_on(&s, chunk, its)))
			return size - WORD_SIZE;
	}
	return 0;
}
