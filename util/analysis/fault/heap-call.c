// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/heap-call.h"

#include <stdio.h>

#include "analysis/fault/heap-owner.h"
#include "analysis/fault/value-walk.h"
#include "base/text.h"
#include "runtimes/frames.h"
#include "runtimes/glibc-abi.h"
#include "runtimes/glibc-chunks.h"

#define MAX_CALLEES 3
#define MAX_STRING  (64 * KiB)

/* What @reg had as @frame's function began, from what that, or a callee of it, still holds. */
static struct optional value_at_entry(const struct facts *f, const struct frame *frame, int reg,
				      int depth)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) = sliced_frame__new(&f->view,
										   f->stack, frame);
	struct optional value = {};
	struct sum entry;

	if (!m)
		return value;
	entry = slice__at_entry(m->slice, m->point, reg);
	value = sliced_frame__evaluate(m, &entry, ROOT_BLOCK);
	register_list__for_each(next, &f->arch->arguments) {
		struct sum passed = slice__register(m->slice, m->point, *next);

		if (value.known || !frame->after_call || depth == MAX_CALLEES)
			break;
		if (!sum__base(&passed) || sum__base(&passed) != sum__base(&entry))
			continue;
		value = value_at_entry(f, frame - 1, *next, depth + 1);
		value.value -= passed.constant;
	}
	return value;
}

static struct sum argument_of(const struct facts *f, const struct sliced_frame *caller, int nr)
{
	return slice__register(caller->slice, caller->point, f->arch->arguments.at[nr]);
}

static struct optional value_of_argument(const struct facts *f, struct sliced_frame *caller, int nr)
{
	struct sum sum = argument_of(f, caller, nr);
	struct optional value = sliced_frame__evaluate(caller, &sum, ROOT_BLOCK);

	return value.known ? value :
			     value_at_entry(f, caller->frame - 1, f->arch->arguments.at[nr], 1);
}

/* An array goes by its own name, and not by the address of its first element. */
static void name_address_of(char name[MAX_OWNER], const char *object)
{
	const char *index = strrchr(object, '[');

	if (index && !strcmp(index, "[0]"))
		snprintf(name, MAX_OWNER, "%.*s", (int)(index - object), object);
	else
		snprintf(name, MAX_OWNER, "&%.*s", MAX_OWNER - 2, object);
}

static void name_argument(char name[MAX_OWNER], const struct facts *f, struct sliced_frame *caller,
			  int nr)
{
	struct naming naming __cleanup(naming__exit) = { caller };
	struct sum sum = argument_of(f, caller, nr);
	struct names names = {};
	char *text __free = NULL;
	struct name first;

	if (frame__is_runtime(caller->frame) || !naming__init(&naming, caller))
		return;
	naming__value(&naming, &sum, caller->point, &names);
	text = names__pick_text(&names, USE_AS_DATA);
	if (text) {
		snprintf(name, MAX_OWNER, "%s", text);
		return;
	}
	names.nr = 0;
	naming__object(&naming, &sum, caller->point, (struct access){ WANT_ANYTHING }, &names);
	if (names__agree(&names, &first))
		name_address_of(name, first.text);
}

static bool find_in_module(struct given_pointer *given, const struct facts *f)
{
	struct image_symbol symbol;
	struct placed_image placed;
	u64 address;

	if (!storage__module_at(&f->view, given->address, &placed))
		return false;
	address = given->address - placed.bias;
	if (image__symbol(placed.image, address, &symbol) && symbol.offset < symbol.size)
		snprintf(given->object, MAX_OWNER, "%.*s", (int)strcspn(symbol.name, "."),
			 symbol.name);
	given->text[image__read(placed.image, address, given->text, sizeof(given->text) - 1)] = 0;
	return true;
}

/* A thread's stack may be a part of a larger mapping, or a block. */
static bool is_on_stack(const struct facts *f, const struct vma *vma, u64 address)
{
	return vma__allows(vma, MAPPING_STACK) || (vma__contains(vma, f->sp) && address >= f->sp &&
						   address < vec__last(&f->stack->frames)->sp);
}

static enum given_kind judge_block(struct given_pointer *given, const struct facts *f)
{
	const struct glibc_heap *heap = &f->heap.glibc;

	given->block = glibc_heap__examine(heap, given->address);
	if (block_state__is_exact(given->block.state))
		return GIVEN_FREED;
	/* Headers that are damaged show no bounds. */
	if (f->heap.damage.kind)
		return GIVEN_UNKNOWN;
	given->block = glibc_heap__block_at(heap, given->address);
	if (given->block.state)
		return given->block.state == BLOCK_LOOKS_CACHED ? GIVEN_UNKNOWN :
								  GIVEN_IN_FREE_MEMORY;
	if (!given->block.size || given->block.address == given->address)
		return GIVEN_UNKNOWN;
	name_pointer_to(given->object, f, &(struct heap_block){ given->block.address, 1 });
	return GIVEN_INSIDE;
}

static enum given_kind judge_pointer(struct given_pointer *given, const struct facts *f)
{
	const struct vma *vma = space__vma_at(f->space, given->address);

	if (!vma)
		return GIVEN_UNKNOWN;
	if (is_on_stack(f, vma, given->address)) {
		name_local_at(given->object, f, given->address);
		return GIVEN_LOCAL;
	}
	if (find_in_module(given, f))
		return vma->flags & MAPPING_WRITE ? GIVEN_GLOBAL : GIVEN_CONSTANT;
	return judge_block(given, f);
}

/* The one chunk that is free, of those that the allocator's own frames hold; as a block, or 0. */
static u64 find_freed_twice(const struct facts *f)
{
	const struct frame *caller = f->heap.call.caller;
	u64 found = 0;

	if (!f->abort_message || !strstr(f->abort_message, "double free") ||
	    caller < f->stack->frames.at + 2)
		return 0;
	register_list__for_each(reg, &f->arch->general) {
		u64 block = caller[-2].regs.value[*reg] + CHUNK_HEADER;

		if (!registers__has(&caller[-2].regs, *reg) || !(f->arch->preserved >> *reg & 1) ||
		    block == found ||
		    !block_state__is_exact(glibc_heap__examine(&f->heap.glibc, block).state))
			continue;
		if (found)
			return 0;
		found = block;
	}
	return found;
}

void given_pointer__find(struct given_pointer *given, const struct facts *f)
{
	const struct allocator_call *call = &f->heap.call;
	struct sliced_frame *caller __cleanup(sliced_frame__delete) = NULL;
	const struct allocator_function *called = NULL;
	struct optional value = {};
	char *callee __free = NULL;

	if (!call->function || !call->function->takes_block || !call->caller)
		return;
	caller = sliced_frame__new(&f->view, f->stack, call->caller);
	callee = caller ? sliced_frame__callee_name(caller) : NULL;
	called = allocator_function__find(callee);
	/* After a tail call, the caller's argument was for another function. */
	if (caller && called && called->takes_block) {
		value = value_of_argument(f, caller, 0);
		name_argument(given->expression, f, caller, 0);
	} else {
		value = value_at_entry(f, call->caller - 1, f->arch->arguments.at[0], 1);
	}
	if (f->snapshot->heap.roots.log_flags & FREE_LOG_KEPT)
		given->address = f->snapshot->heap.roots.last_freed;
	else
		given->address = value.known ? value.value : find_freed_twice(f);
	given->kind = judge_pointer(given, f);
}

/* With its terminator; unknown unless all of it is at hand. */
static struct optional size_of_string(const struct facts *f, struct optional address)
{
	char piece[64];

	for (u64 length = 0, size; address.known && length < MAX_STRING; length += size) {
		size = memory__read(f->memory, address.value + length, piece, sizeof(piece)) ?:
			       view__read_code(&f->view, address.value + length, piece,
					       sizeof(piece));
		if (!size)
			break;
		if (strnlen(piece, size) < size)
			return known_value(length + strnlen(piece, size) + 1);
	}
	return (struct optional){};
}

static struct optional size_needed(const struct facts *f, struct sliced_frame *caller,
				   const struct checked_function *function)
{
	struct optional amount = {};

	if (function->need != NEED_UNKNOWN)
		amount = value_of_argument(f, caller, function->amount);
	return function->need == NEED_STRING ? size_of_string(f, amount) : amount;
}

void refused_write__find(struct refused_write *refused, const struct facts *f)
{
	struct sliced_frame *caller __cleanup(sliced_frame__delete) = NULL;
	const struct frame *frame = stack__place(f->stack);
	const struct checked_function *function;
	char *callee __free = NULL;
	struct optional address;

	if (!glibc__reports_small_buffer(f->abort_message) || !frame->after_call)
		return;
	caller = sliced_frame__new(&f->view, f->stack, frame);
	callee = caller ? sliced_frame__callee_name(caller) : NULL;
	function = refused->function = checked_function__find(callee);
	if (!caller || !function || function->need == NEED_DESCRIPTOR)
		return;
	refused->size = value_of_argument(f, caller, function->size);
	refused->needed = size_needed(f, caller, function);
	/* It would not have been refused, so one of the two has changed since. */
	if (refused->size.known && refused->needed.value <= refused->size.value)
		refused->needed.known = false;
	name_argument(refused->buffer, f, caller, function->buffer);
	address = value_of_argument(f, caller, function->buffer);
	if (!*refused->buffer && address.known)
		name_local_at(refused->buffer, f, address.value);
}
