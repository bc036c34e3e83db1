// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/overflow.h"

#define LEAST_ARRAY 4
#define MAX_OWNERS  16

/* Whether all from @start to the faulting address can be written, and that is the first not to. */
static bool has_run_to_the_edge(const struct facts *f, u64 start)
{
	const struct vma *vma = space__vma_at(f->space, start);

	while (vma__allows(vma, MAPPING_WRITE) && vma != f->below)
		vma = space__vma_at(f->space, vma->end);
	return vma__allows(vma, MAPPING_WRITE) && f->address - vma->end < f->page_size;
}

static struct overflow find_running(const struct facts *f)
{
	struct optional first = f->provenance.first_address;
	bool is_indexed = !first.known && f->indexing.vma && f->indexing.offset > 0 && f->below &&
			  f->address - f->below->end < max(f->indexing.scale, WIDEST_VECTOR);
	struct storage storage;

	if (is_indexed)
		first = known_value(f->indexing.pointer);
	if (f->access != MAPPING_WRITE || !f->is_page_fault || !first.known ||
	    !has_run_to_the_edge(f, first.value))
		return (struct overflow){};
	storage = storage__at(f, first.value);
	if (storage.is_free || storage__contains(&storage, f->address) ||
	    (is_indexed && storage.start != first.value))
		return (struct overflow){};
	return (struct overflow){ storage, .length = f->address - first.value };
}

/* How many bytes of a pointer a text has taken, if it fills it or ends in it; else 0. */
static size_t text_in(u64 word)
{
	const u8 *bytes = (const u8 *)&word;
	size_t length = 0;

	while (length < sizeof(word) && is_text_byte(bytes[length]))
		length++;
	return length == sizeof(word) || !bytes[length] ? length : 0;
}

/* The first array of characters before the bad value in its struct that is text from end to end. */
static void find_member(struct overflow *overflow, const struct link *link, u64 start)
{
	u64 holder = link->address.value - link->holder_offset;
	const struct leaf *victim = layout__at(&link->holder, link->holder_offset);

	vec__for_each(leaf, &link->holder.list) {
		if (leaf->element_size == 1 && leaf->size >= LEAST_ARRAY && !leaf->in_union &&
		    victim && victim->is_pointer && !victim->in_union &&
		    holder + leaf->offset - start < WORD_SIZE &&
		    leaf->offset + leaf->size <= link->holder_offset) {
			overflow->member = leaf;
			overflow->storage = (struct storage){ link->storage.kind,
							      holder + leaf->offset, leaf->size };
			return;
		}
	}
}

/* The header after the block is gone, so only its own shows it. */
static struct storage storage_of_text(const struct facts *f, u64 address)
{
	struct storage storage = storage__at(f, address);
	struct heap_block block = {};

	if (!storage.kind && f->heap.glibc.is_in_use)
		block = glibc_heap__examine(&f->heap.glibc, address);
	return block.size ? (struct storage){ STORAGE_BLOCK, address, block.size } : storage;
}

/* A stack is littered with old texts, which begin anywhere. Elsewhere a few bytes may be chance. */
static bool may_be_source(const struct storage *storage, u64 at, u64 start)
{
	if (storage->thread)
		return storage->size > WORD_SIZE && storage->start - start < WORD_SIZE;
	return storage->size >= LEAST_ARRAY &&
	       storage->start + storage->size - at >= min(storage->size, WORD_SIZE);
}

static void find_neighbour(struct overflow *overflow, const struct facts *f, u64 start, u64 victim)
{
	for (u64 at = start, tries = 0; at < victim && tries < MAX_OWNERS; tries++) {
		struct storage storage = storage_of_text(f, at);
		u64 end = storage.start + storage.size;

		if (storage.size && (end > victim || storage.is_free))
			return;
		if (may_be_source(&storage, at, start)) {
			overflow->storage = storage;
			return;
		}
		at = storage.size ? end : at + 1;
	}
}

static struct overflow find_spill(const struct facts *f)
{
	const struct link *link = f->provenance.links;
	struct overflow overflow = {};
	u64 start;
	u8 byte;

	if (!f->provenance.nr_links || !f->has_address || !link->is_confirmed || f->indexing.vma ||
	    !text_in(link->value.value))
		return overflow;
	start = link->address.value - facts__text_before(f, link->address.value, MAX_TEXT_RUN);
	overflow.may_begin_earlier = !memory__read(f->memory, start - 1, &byte, 1) ||
				     is_text_byte(byte);
	find_member(&overflow, link, start);
	if (!overflow.member)
		find_neighbour(&overflow, f, start, link->address.value);
	if (!overflow.storage.size)
		return (struct overflow){};
	start = max(start, overflow.storage.start);
	overflow.length = link->address.value + text_in(link->value.value) - start;
	memory__read(f->memory, start, overflow.text, min(overflow.length, MAX_SPILL));
	return overflow;
}

struct overflow overflow__find(const struct facts *f)
{
	struct overflow overflow = find_running(f);

	return overflow.storage.size ? overflow : find_spill(f);
}
