// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/heap.h"

#include "analysis/fault/allocator.h"
#include "analysis/fault/canary.h"
#include "analysis/fault/facts.h"
#include "analysis/fault/heap-call.h"
#include "analysis/fault/heap-damage.h"
#include "runtimes/frames.h"

#define BLOCK_ALIGN   16ULL
#define LOOKBACK      4 /* places where a block may begin, at or before a pointer into it */
#define JEMALLOC_JUNK 0x5a5a5a5a5a5a5a5aULL
/* How far past its start a block of unknown size is taken to reach. */
#define UNKNOWN_SIZE_REACH (4 * KiB)

static bool has_other_allocator(const struct facts *f)
{
	return f->snapshot->heap.roots.log_flags & FREE_LOG_OTHER_ALLOCATOR;
}

/* The log sees no block that the allocator takes for itself, but that overwrites the check word. */
static bool is_as_it_was_left(const struct facts *f, const struct logged_free *free)
{
	u64 now, second = free->address + (free->address % BLOCK_ALIGN ? 0 : WORD_SIZE);

	if (has_other_allocator(f))
		return memory__read_word(f->memory, second, &now) &&
		       (now == free->check_word || now == JEMALLOC_JUNK);
	return memory__read_word(f->memory, free->address - WORD_SIZE, &now) &&
	       glibc_heap__usable_size(now) &&
	       glibc_heap__usable_size(now) == glibc_heap__usable_size(free->check_word);
}

static struct freed_read examine(const struct heap_facts *heap, const struct facts *f, u64 start)
{
	const struct logged_free *free = heap_evidence__free_of(&f->snapshot->heap, start);
	struct freed_read read = { glibc_heap__examine(&heap->glibc, start) };

	/* A handler may have freed it after the fault. */
	if (free && free->tai > f->signal->tai)
		return (struct freed_read){};
	if (!free || (free->flags & FREE_REUSED))
		return read;
	read.free = free;
	if (!block_state__is_exact(read.block.state) &&
	    (read.block.state || is_as_it_was_left(f, free)))
		read.block.state = BLOCK_LOGGED;
	if (!has_other_allocator(f))
		read.block.size = glibc_heap__usable_size(free->check_word);
	return read;
}

/* Old headers lie about in blocks that are in use, so a pointer into the middle needs more. */
static bool can_hold_inner_pointer(const struct freed_read *read)
{
	return read->block.size && (read->free || read->block.state == BLOCK_IN_CACHE ||
				    read->block.state == BLOCK_IN_FAST_BIN);
}

/* The free block that has both @pointer and @address in it, if there is one. */
static struct freed_read find_around(const struct heap_facts *heap, const struct facts *f,
				     u64 pointer, u64 address)
{
	u64 start = pointer;

	for (int i = 0; i <= LOOKBACK; i++, start = (start - 1) & -BLOCK_ALIGN) {
		struct freed_read read = examine(heap, f, start);
		u64 size = read.block.size ?: UNKNOWN_SIZE_REACH;

		if (read.block.state && pointer - start < size && address - start < size &&
		    (!i || can_hold_inner_pointer(&read))) {
			read.address = address;
			read.is_allocators_word = address - start < read.block.overwritten;
			return read;
		}
	}
	return (struct freed_read){};
}

/* It is no bug to read a block and then free it. */
static bool was_read_after_the_free(const struct freed_read *read, const struct link *link)
{
	return !link->may_have_called ||
	       (link->is_confirmed && link->value.value &&
		(read->is_allocators_word || link->value.value == JEMALLOC_JUNK));
}

static void follow_provenance(struct heap_facts *heap, const struct facts *f)
{
	const struct provenance *provenance = &f->provenance;

	for (size_t i = 0; i < provenance->nr_links && !heap->read.block.state; i++) {
		const struct link *link = &provenance->links[i];
		struct freed_read read;

		if (link->kind != LINK_LOADED || !link->address.known)
			continue;
		read = find_around(heap, f,
				   link->base.known ? link->base.value : link->address.value,
				   link->address.value);
		read.link = link;
		if (read.block.state && was_read_after_the_free(&read, link))
			heap->read = read;
	}
}

/*
 * Only the allocator makes a scrambled link, so that one can be traced with no code to go by.
 * But it also stays in a block that is handed out again, for a program to read by mistake.
 */
static void find_by_value(struct heap_facts *heap, const struct facts *f, u64 value)
{
	struct freed_read found = {};
	size_t nr_found = 0;

	vec__for_each(region, &f->memory->regions) {
		for (u64 skip = -region->address % BLOCK_ALIGN; skip + WORD_SIZE <= region->size;
		     skip += BLOCK_ALIGN) {
			u64 address = region->address + skip;

			if (memcmp(region->bytes + skip, &value, WORD_SIZE) != 0 ||
			    !glibc_heap__has_link(&heap->glibc, address))
				continue;
			found = find_around(heap, f, address, address);
			nr_found++;
			if (!found.block.state) {
				heap->stale_link = address;
				return;
			}
		}
	}
	heap->read = found;
	if (nr_found > 1)
		heap->read = (struct freed_read){ .block.state = BLOCK_LOOKS_CACHED };
}

static void find_recycled(struct heap_facts *heap, const struct facts *f)
{
	const struct link *link = f->provenance.links;
	const struct logged_free *free;

	if (!f->provenance.nr_links || !link->base.known || !link->value.known ||
	    !link->value.value)
		return;
	free = heap_evidence__free_of(&f->snapshot->heap, link->base.value);
	if (free && (free->flags & FREE_REUSED) && free->tai <= f->signal->tai)
		heap->recycled = free;
}

static void find_read(struct heap_facts *heap, const struct facts *f)
{
	u64 pointer = facts__pointer(f);

	follow_provenance(heap, f);
	if (!heap->read.block.state && f->has_address && pointer && heap->glibc.is_in_use)
		find_by_value(heap, f, pointer);
	if (!heap->read.block.state && !heap->stale_link)
		find_recycled(heap, f);
}

/* The logged free whose caller is still waiting for it to return. */
static const struct logged_free *find_freeing(const struct facts *f)
{
	const struct heap_evidence *evidence = &f->snapshot->heap;
	const struct logged_free *free = heap_evidence__free_of(evidence,
								evidence->roots.last_freed);

	vec__for_each(frame, &f->stack->frames) {
		if (free && frame->ip == free->regs.value[f->arch->ip] &&
		    frame->sp == free->regs.value[f->arch->sp])
			return free;
	}
	return NULL;
}

static u32 find_glibc_release(const struct facts *f)
{
	struct placed_image placed;

	vec__for_each(module, &f->space->modules.list) {
		if (module__is_libc(module) && symbols__place(f->view.symbols, module, &placed))
			return image__glibc_release(placed.image);
	}
	return 0;
}

/* What follows a file's mapping directly is its zeroed data. */
static bool may_be_heap(const struct facts *f, u64 address)
{
	const struct vma *vma = space__vma_at(f->space, address);

	if (!facts__may_be_heap(f, address))
		return false;
	return (vma->flags & MAPPING_HEAP) ||
	       !vma__allows(space__vma_at(f->space, vma->start - 1), MAPPING_FILE | MAPPING_WRITE);
}

/* musl's first small blocks are what each binary leaves of the last page of its data. */
static bool is_in_spare_data(const struct facts *f, u64 address)
{
	struct placed_image placed;

	vec__for_each(module, &f->space->modules.list) {
		u64 end;

		if (address - module->info.start > GiB ||
		    !symbols__place(f->view.symbols, module, &placed))
			continue;
		end = placed.bias + image__layout(placed.image)->end;
		if (address >= end && address < round_up(end, f->page_size))
			return true;
	}
	return false;
}

static bool is_unread(const struct heap_facts *heap, const struct facts *f)
{
	const struct link *link = f->provenance.links;
	struct placed_image placed;

	if ((heap->glibc.is_in_use && heap->glibc.release <= GLIBC_NEWEST) ||
	    (has_other_allocator(f) && (f->snapshot->heap.roots.log_flags & FREE_LOG_KEPT)))
		return false;
	/* Go frees nothing that is still pointed to. */
	if (symbols__place(f->view.symbols, f->stack->frames.at->module, &placed) &&
	    image__go_table(placed.image))
		return false;
	return f->provenance.nr_links && link->kind == LINK_LOADED && link->address.known &&
	       (may_be_heap(f, link->address.value) || is_in_spare_data(f, link->address.value));
}

void heap_facts__gather(struct heap_facts *heap, const struct facts *f)
{
	*heap = (struct heap_facts){ .freeing = find_freeing(f) };
	glibc_heap__init(&heap->glibc, f->snapshot,
			 f->is_trap || f->abort_message ? find_glibc_release(f) : 0);
	heap->is_unread = f->is_trap && f->snapshot->host.stack_size && is_unread(heap, f);
	vec__for_each(free, &f->snapshot->heap.frees) {
		if (free->flags & FREE_FIRST_OF_TWO)
			heap->first_of_two = free;
	}
	heap->call = allocator_call__find(f, heap->glibc.is_in_use);
	heap->call.has_failed = f->is_trap && !f->abort_message ?
					heap->call.function != NULL :
					glibc__reports_heap(f->abort_message);
	damage__find(&heap->damage, f);
	if (heap->call.has_failed)
		given_pointer__find(&heap->given, f);
	else if (f->is_trap && !heap->freeing)
		find_read(heap, f);
	/* What it was given may itself have been read from a freed block. */
	if (f->is_trap && heap->call.function && !heap->call.is_deep &&
	    heap->call.function->takes_block && heap->damage.kind <= DAMAGE_UNPLACED)
		find_read(heap, f);
	refused_write__find(&heap->refused, f);
	overrun_array__find(&heap->overrun, f);
}
