// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/glibc-heap.h"

#include "base/text.h"
#include "model/patterns.h"
#include "runtimes/glibc-abi.h"

#define MAX_FAST_LINKS	256
#define LATE_CACHES	42 /* from this release on, a thread may allocate and have no cache */
#define SCRAMBLED_LINKS 32 /* and from this one, links are */
#define MAX_BAD_LISTS	2

static bool is_heap(const struct glibc_heap *heap, u64 address)
{
	const struct vma *vma = space__vma_at(&heap->snapshot->space, address);

	return vma__allows(vma, MAPPING_WRITE) && !(vma->flags & (MAPPING_FILE | MAPPING_STACK));
}

static u64 chunk_size_at(const struct glibc_heap *heap, u64 block)
{
	return block % CHUNK_ALIGN || !is_heap(heap, block) ?
		       0 :
		       chunk_size_of(memory__word(heap->memory, block - WORD_SIZE));
}

u64 glibc_heap__usable_size(u64 header)
{
	return chunk_size_of(header) ? chunk_size_of(header) - WORD_SIZE : 0;
}

bool glibc_heap__is_start_of_heap(u64 address)
{
	return address && address % THREAD_HEAP_SIZE == 0;
}

/* Any block may have the size of a cache, so nearly all its lists must make sense too. */
static void read_tcache(struct glibc_heap *heap, u64 tcache)
{
	u64 offset = tcache_lists_offset(chunk_size_at(heap, tcache)), lists[TCACHE_BINS], key = 0;
	int nr_bad = 0;

	if (!offset ||
	    memory__read(heap->memory, tcache + offset, lists, sizeof(lists)) != sizeof(lists))
		return;
	for (u64 bin = 0; bin < TCACHE_BINS; bin++) {
		u64 size = chunk_size_at(heap, lists[bin]);

		if (lists[bin] % CHUNK_ALIGN && ++nr_bad > MAX_BAD_LISTS)
			return;
		if (size && chunk_bin_of(size) == bin && !key)
			key = memory__word(heap->memory, lists[bin] + WORD_SIZE);
	}
	heap->is_in_use = true;
	/* Up to 2.33 it is the cache's own address, and since then it is random. */
	if (!heap->key &&
	    (key == tcache || (key >> 32 && !space__vma_at(&heap->snapshot->space, key))))
		heap->key = key;
}

void glibc_heap__init(struct glibc_heap *heap, const struct snapshot *snapshot, u32 release)
{
	*heap = (struct glibc_heap){ snapshot, &snapshot->space.memory, release };
	vec__for_each(vma, &snapshot->space.vmas)
		heap->is_in_use |= release >= LATE_CACHES && (vma->flags & MAPPING_HEAP);
	for (int i = 0; i < HEAP_THREADS; i++)
		read_tcache(heap, snapshot->heap.roots.tcaches[i]);
}

static bool is_end_or_block(const struct glibc_heap *heap, u64 next)
{
	return !next || (next % CHUNK_ALIGN == 0 && is_heap(heap, next));
}

bool glibc_heap__has_link(const struct glibc_heap *heap, u64 address)
{
	u64 link = memory__word(heap->memory, address);

	return heap->is_in_use && link && chunk_size_at(heap, address) &&
	       is_end_or_block(heap, unscramble_link(address, link));
}

static bool is_in_cache(const struct glibc_heap *heap, u64 block)
{
	u64 key = memory__word(heap->memory, block + WORD_SIZE);

	if (!heap->key || key != heap->key)
		return false;
	/* Where the key is an address, links may be plain, and the key may be a mere pointer. */
	return glibc_heap__has_link(heap, block) ||
	       (is_heap(heap, key) && is_end_or_block(heap, memory__word(heap->memory, block)));
}

static bool looks_cached(const struct glibc_heap *heap, u64 block)
{
	u64 key = memory__word(heap->memory, block + WORD_SIZE);

	return !heap->key && glibc_heap__has_link(heap, block) && min(key, -key) >> 48 &&
	       !pattern__of(key).kind;
}

/* A fast bin links chunks, and not the blocks in them. Before 2.32 its links are plain. */
static bool is_in_fast_bin(const struct glibc_heap *heap, u64 block, u64 size)
{
	for (int i = 0; i < HEAP_THREADS && chunk_bin_of(size) < FAST_BINS; i++) {
		u64 arena = heap->snapshot->heap.roots.arenas[i];
		u64 at = memory__word(heap->memory,
				      arena + ARENA_FAST_BINS + chunk_bin_of(size) * WORD_SIZE) +
			 CHUNK_HEADER;

		for (int nr = 0; nr < MAX_FAST_LINKS && chunk_size_at(heap, at) == size; nr++) {
			u64 next;

			if (at == block)
				return true;
			next = unscramble_link(at, memory__word(heap->memory, at)) + CHUNK_HEADER;
			at = chunk_size_at(heap, next) == size ?
				     next :
				     memory__word(heap->memory, at) + CHUNK_HEADER;
		}
	}
	return false;
}

/* The size of the free chunk that ends where this block does, which may begin before it; or 0. */
static u64 size_in_bin(const struct glibc_heap *heap, u64 block, u64 size)
{
	u64 next = block + size, header = memory__word(heap->memory, next - WORD_SIZE);
	u64 merged = memory__word(heap->memory, next - CHUNK_HEADER);

	if (!chunk_size_of(header) || (header & CHUNK_PREV_INUSE) || merged < size)
		return 0;
	return chunk_size_at(heap, next - merged) == merged ? merged : 0;
}

static bool is_top(const struct glibc_heap *heap, u64 block, u64 size)
{
	const struct vma *vma = space__vma_at(&heap->snapshot->space, block);

	return (vma->flags & MAPPING_HEAP) && block - CHUNK_HEADER + size == vma->end;
}

struct heap_block glibc_heap__examine(const struct glibc_heap *heap, u64 address)
{
	u64 size = heap->is_in_use ? chunk_size_at(heap, address) : 0, merged;
	struct heap_block block = { address };

	if (!size)
		return block;
	block.size = size - WORD_SIZE;
	merged = size_in_bin(heap, address, size);
	if (merged) {
		block.state = BLOCK_IN_BIN;
		if (merged == size)
			block.overwritten = (size < LARGE_CHUNK ? 2 : 4) * WORD_SIZE;
	} else if (is_in_fast_bin(heap, address, size)) {
		block.state = BLOCK_IN_FAST_BIN;
		block.overwritten = WORD_SIZE;
	} else if (is_in_cache(heap, address) || looks_cached(heap, address)) {
		block.state = heap->key ? BLOCK_IN_CACHE : BLOCK_LOOKS_CACHED;
		block.overwritten = 2 * WORD_SIZE;
	} else if (is_top(heap, address, size)) {
		block.state = BLOCK_IN_TOP;
	}
	return block;
}

bool glibc_heap__is_linked(const struct glibc_heap *heap, u64 block)
{
	u64 chunk = block - CHUNK_HEADER, next = memory__word(heap->memory, block);
	u64 previous = memory__word(heap->memory, block + WORD_SIZE);

	return memory__word(heap->memory, next + CHUNK_HEADER + WORD_SIZE) == chunk &&
	       memory__word(heap->memory, previous + CHUNK_HEADER) == chunk;
}

/* A list links addresses that are @skip before its blocks. Before 2.32 its links are plain. */
static struct bad_link check_list(const struct glibc_heap *heap, u64 head, u64 skip, u64 bin)
{
	struct bad_link found = { .target = memory__word(heap->memory, head),
				  .size = CHUNK_MIN + bin * CHUNK_ALIGN - WORD_SIZE };
	u64 link;

	for (int nr = 0; is_end_or_block(heap, found.target); nr++) {
		found.block = found.target + skip;
		found.state = skip ? BLOCK_IN_FAST_BIN : BLOCK_IN_CACHE;
		if (!found.target || nr == MAX_FAST_LINKS ||
		    chunk_size_at(heap, found.block) != found.size + WORD_SIZE ||
		    !memory__read_word(heap->memory, found.block, &link))
			return (struct bad_link){};
		found.target = unscramble_link(found.block, link);
		if (heap->release < SCRAMBLED_LINKS && is_end_or_block(heap, link))
			found.target = link;
	}
	return found;
}

struct bad_link glibc_heap__find_bad_link(const struct glibc_heap *heap)
{
	const struct heap_roots *roots = &heap->snapshot->heap.roots;
	u64 lists = tcache_lists_offset(chunk_size_at(heap, roots->tcaches[0]));
	struct bad_link found = {};

	if (!heap->is_in_use || !(heap->snapshot->process.flags & PROCESS_MAPS_WALKED))
		return found;
	for (u64 bin = 0; lists && bin < TCACHE_BINS && !found.size; bin++)
		found = check_list(heap, roots->tcaches[0] + lists + bin * WORD_SIZE, 0, bin);
	for (u64 bin = 0; roots->arenas[0] && bin < FAST_BINS && !found.size; bin++)
		found = check_list(heap, roots->arenas[0] + ARENA_FAST_BINS + bin * WORD_SIZE,
				   CHUNK_HEADER, bin);
	return found;
}

const struct allocator_function *allocator_function__find(const char *symbol)
{
	static const struct allocator_function functions[] = {
		{ "malloc" },
		{ "calloc" },
		{ "memalign" },
		{ "aligned_alloc" },
		{ "posix_memalign" },
		{ "valloc" },
		{ "pvalloc" },
		{ "malloc_trim" },
		{ "free", true },
		{ "realloc", true },
		{ "reallocarray", true },
	};
	static const struct allocator_function new = { "new" }, delete = { "delete", true };
	static const char *const prefixes[] = { "__GI_", "__libc_", "__" };

	if (!symbol)
		return NULL;
	if (starts_with(symbol, "_Znw") || starts_with(symbol, "_Zna") ||
	    starts_with(symbol, "operator new"))
		return &new;
	if (starts_with(symbol, "_Zdl") || starts_with(symbol, "_Zda") ||
	    starts_with(symbol, "operator delete"))
		return &delete;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		symbol += starts_with(symbol, prefixes[i]) ? strlen(prefixes[i]) : 0;
	symbol += !strcmp(symbol, "cfree");
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!strcmp(symbol, functions[i].name))
			return &functions[i];
	}
	return NULL;
}

/* The other messages may as well mean a double free, or a pointer that never was a block. */
bool glibc__reports_damage(const char *message)
{
	return starts_with(message, "malloc(): ") || starts_with(message, "corrupted ") ||
	       starts_with(message, "malloc_consolidate(): ") ||
	       strstr(message, ": corrupted unsorted chunks");
}

bool glibc__reports_heap(const char *message)
{
	if (!message || strstr(message, "Assertion `"))
		return message && strstr(message, ": malloc.c:");
	return contains_any(message, LIST("alloc(): ", "free(): ", "chunk(): ", "consolidate(): ",
					  "shutdown(): ", "double free or corruption", "corrupted ",
					  "malloc.c:", "malloc assertion"));
}
