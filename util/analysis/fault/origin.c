// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/origin.h"

#include "analysis/fault/facts.h"
#include "analysis/fault/overflow.h"
#include "runtimes/frames.h"

#define NEAR_ENTRY 256
#define NEAR_BLOCK 64ULL
/* A loop that takes strange words for pointers does not get far. */
#define LONGEST_WALK (4 * KiB)

/* The pointer's memory may have changed since, or the compiler may have biased it. */
static bool is_surely_from(const struct link *link, const struct storage *block, u64 pointer)
{
	if (link->first_address.known)
		return link->is_confirmed && link->address.value - block->start + NEAR_BLOCK <
						     block->size + 2 * NEAR_BLOCK;
	return link->stride && pointer == block->start &&
	       (link->is_confirmed || !link->may_have_called);
}

/* The linker may put variables in a row to make one table of them, each an element. */
static void check_variable(struct link *link, const struct storage *variable, u64 pointer)
{
	if (!link->exceeded.kind && variable->start == pointer && link->stride &&
	    variable->size >= 2ULL * link->stride &&
	    !storage__contains(variable, link->address.value))
		link->exceeded = (struct bounds){ BOUNDS_OF_VARIABLE,
						  variable->start,
						  variable->size,
						  (s64)(link->address.value - variable->start),
						  is_surely_from(link, variable, pointer),
						  variable->name };
}

static void check_block(struct link *link, const struct facts *f)
{
	struct optional pointer = link__start(link);
	struct bounds *exceeded = &link->exceeded;
	struct storage block;
	s64 offset;

	if (!link->address.known || !pointer.known || exceeded->is_sure)
		return;
	block = storage__at(f, pointer.value);
	offset = (s64)(link->address.value - block.start);
	if (block.name)
		check_variable(link, &block, pointer.value);
	if (block.kind != STORAGE_BLOCK || block.is_free)
		return;
	if (storage__contains(&block, link->address.value)) {
		/* It may have been an index into an array of such structs. */
		if (block.start != pointer.value)
			*exceeded = (struct bounds){};
	} else if (exceeded->kind) {
		exceeded->is_sure = true;
	} else if (link->first_address.known ? magnitude(offset) < block.size + LONGEST_WALK :
					       link->stride || pointer.value == block.start) {
		*exceeded = (struct bounds){ BOUNDS_OF_BLOCK, block.start, block.size, offset,
					     is_surely_from(link, &block, pointer.value) };
	}
}

/* As in `entry = &table[i]; entry->name`. */
static void take_array(struct link *link, const struct link *pointer)
{
	if (!pointer || !pointer->array.known || link->stride || link->first_address.known)
		return;
	link->stride = pointer->array_stride;
	link->indexed = pointer->array;
}

/* A fiber or a handler may run on an array of a frame, with live frames below it. */
static bool is_on_first_stack(const struct facts *f, const struct frame *frame)
{
	const struct frame *last = vec__last(&f->stack->frames);
	struct placed_image placed;

	for (; frame <= last; frame++) {
		if (frame->found_by == FOUND_BY_SIGNAL_FRAME)
			return false;
	}
	if (f->stack->end != STACK_OUTERMOST)
		return f->stack->end == STACK_OUT_OF_MEMORY || f->stack->end == STACK_TOO_DEEP;
	if (f->thread->tid != f->snapshot->process.pid)
		return f->stack->frames.nr > 1 && frame__is_plumbing(last - 1);
	return symbols__place(f->view.symbols, last->module, &placed) &&
	       last->offset - image__layout(placed.image)->entry < NEAR_ENTRY;
}

/* The outermost frame that is known to have had the value that @link is of. */
static const struct frame *first_owner(const struct facts *f, const struct link *link)
{
	const struct frame *callee;

	if (link->kind != LINK_UNKNOWN || !link->nr_handovers)
		return link->kind != LINK_UNKNOWN ? link->frame : NULL;
	callee = link->handovers[link->nr_handovers - 1].callee;
	return callee < vec__last(&f->stack->frames) && callee[1].found_by == FOUND_BY_CFI ?
		       callee + 1 :
		       callee;
}

/* What a frame's callees have put on the stack since is nothing that it can have pointed to. */
static struct dead_frame check_own_stack(const struct facts *f, const struct link *link,
					 u64 highest)
{
	const struct link *pointer = provenance__base_of(&f->provenance, link);
	const struct frame *owner = pointer ? first_owner(f, pointer) : NULL;
	u64 floor = owner > link->frame ? owner->sp : link->stack_floor;

	owner = owner > link->frame ? owner : link->frame;
	if (!link->stack_floor || highest >= floor ||
	    !vma__contains(space__vma_at(f->space, floor), highest) || !is_on_first_stack(f, owner))
		return (struct dead_frame){};
	return (struct dead_frame){ link, f->thread, owner, floor - link->base.value };
}

static struct dead_frame check_stack(const struct facts *f, const struct link *link)
{
	const struct thread *thread = link->base.known ? storage__at(f, link->base.value).thread :
							 NULL;
	/* A loop's pointer may be biased to below the array that it goes through. */
	u64 highest = max(link->base.value, link->address.known ? link->address.value : 0), sp;

	if (thread && thread == f->thread)
		return check_own_stack(f, link, highest);
	if (!thread || link->may_have_called || !registers__has(&thread->regs, f->arch->sp))
		return (struct dead_frame){};
	sp = thread->regs.value[f->arch->sp];
	if (highest + f->arch->red_zone >= sp ||
	    !vma__contains(space__vma_at(f->space, sp), highest))
		return (struct dead_frame){};
	return (struct dead_frame){ link, thread, .depth = sp - link->base.value };
}

static const char *name_global(const void *facts, u64 address)
{
	struct storage storage = storage__at(facts, address);

	return storage.module && storage.start == address ? storage.name : NULL;
}

static void check_object(struct origin *origin, const struct facts *f, const struct link *link)
{
	struct freed_object object = python__freed_object(f->space, link->base.value,
							  &(struct global_namer){ name_global, f });

	if (!object.by)
		object = ruby__freed_object(f->space, link->base.value);
	/* It is no bug to read an object and then drop it, and an interpreter gets that right. */
	if (!object.by || (link->may_have_called && !frame__is_plumbing(link->frame)))
		return;
	origin->object = object;
	origin->object_link = link;
}

void origin__gather(struct origin *origin, struct facts *f)
{
	struct provenance *p = &f->provenance;

	*origin = (struct origin){};
	for (struct link *link = p->links; link < p->links + p->nr_links; link++) {
		struct dead_frame dead;

		if (link->kind != LINK_LOADED)
			continue;
		if (link->address.known)
			link->storage = storage__at(f, link->address.value);
		take_array(link, provenance__base_of(p, link));
		check_block(link, f);
		dead = check_stack(f, link);
		if (dead.link)
			origin->dead = dead;
		if (link->base.known)
			check_object(origin, f, link);
	}
	check_block(&p->dispatch, f);
	if (f->indexing.vma || p->first_address.known)
		origin->start = storage__at(f, f->indexing.vma ? f->indexing.pointer :
								 p->first_address.value);
	origin->overflow = overflow__find(f);
}
