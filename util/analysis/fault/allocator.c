// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/allocator.h"

#include <ctype.h>

#include "analysis/fault/facts.h"
#include "code/slice/sliced-frame.h"
#include "runtimes/frames.h"

#define MAX_DEPTH   12
#define CHUNK_FLAGS 7ULL

/* A stripped libc has no name for what its malloc() jumps to, but the caller's call has one. */
static const struct allocator_function *function_called_by(const struct facts *f,
							   const struct frame *caller)
{
	struct sliced_frame *sliced __cleanup(sliced_frame__delete) =
		sliced_frame__new(&f->view, f->stack, caller);
	char *name __free = NULL;

	if (!sliced)
		return NULL;
	name = sliced_frame__callee_name(sliced);
	return allocator_function__find(name);
}

static bool interrupted_the_allocator(const struct stack *stack, const struct frame *from)
{
	bool is_interrupted = false;

	for (const struct frame *frame = from; frame <= vec__last(&stack->frames); frame++) {
		if (frame->found_by == FOUND_BY_SIGNAL_FRAME)
			is_interrupted = true;
		is_interrupted &= frame__is_runtime(frame) ||
				  frame->module == stack->frames.at->module;
		if (is_interrupted && allocator_function__find(frame->function))
			return true;
	}
	return false;
}

struct allocator_call allocator_call__find(const struct facts *f, bool has_glibc_heap)
{
	const struct frame *first = f->stack->frames.at, *last = vec__last(&f->stack->frames),
			   *frame = first;
	bool is_libc = module__is_libc(first->module);
	struct allocator_call call = {};

	if (!first->module ||
	    (!is_libc && !(has_glibc_heap && (first->module->info.flags & MODULE_EXE))))
		return call;
	for (; frame <= last && frame < first + MAX_DEPTH && frame->module == first->module;
	     frame++) {
		call.function = allocator_function__find(frame->function);
		if (call.function || frame == last || frame[1].found_by == FOUND_BY_SIGNAL_FRAME)
			break;
	}
	if (call.function) {
		call.is_deep = frame++ != first;
		/* A program's own malloc() or new is just more of the program. */
		if (!is_libc && !frame__is_runtime(frame - 1) && !frame__is_runtime(first) &&
		    !frame__is_runtime(frame - 1 - call.is_deep))
			return (struct allocator_call){};
	} else if (is_libc && !first->function && frame <= last && frame->module != first->module) {
		call.function = function_called_by(f, frame);
		call.is_deep = frame - first > 1;
	}
	call.is_reentered = call.function && interrupted_the_allocator(f->stack, frame);
	return call;
}

/* Where the heap has @value, as a link or as a size; or 0. */
static u64 find_in_heap(const struct facts *f, u64 value)
{
	if (value < NULL_REACH || space__vma_at(f->space, value))
		return 0;
	vec__for_each(region, &f->memory->regions) {
		if (!facts__may_be_heap(f, region->address))
			continue;
		for (u64 skip = -region->address % WORD_SIZE; skip + WORD_SIZE <= region->size;
		     skip += WORD_SIZE) {
			u64 word;

			memcpy(&word, region->bytes + skip, WORD_SIZE);
			if (word == value || (word & ~CHUNK_FLAGS) == value)
				return region->address + skip;
		}
	}
	return 0;
}

static u64 find_bad_word(const struct facts *f)
{
	const struct link *link = f->provenance.links;
	bool is_still_there = f->provenance.nr_links && link->address.known && link->is_confirmed;

	if (is_still_there && facts__may_be_heap(f, link->address.value) &&
	    !space__vma_at(f->space, link->value.value))
		return link->address.value;
	return find_in_heap(f, f->base.value) ?: find_in_heap(f, f->index.value);
}

static bool has_text_at(const struct facts *f, u64 address)
{
	u8 byte;

	return memory__read(f->memory, address, &byte, 1) && byte < 0x80 && isprint(byte);
}

/* Text is shown as far as it goes. Anything else is shown with the words on both sides. */
void damage__find(struct damage *damage, const struct facts *f)
{
	u64 word = find_bad_word(f), start = word, end = word;

	if (!word)
		return;
	while (end - word < MAX_DAMAGE / 2 && has_text_at(f, end))
		end++;
	damage->is_text = end - word >= WORD_SIZE / 2;
	while (damage->is_text && end - start < MAX_DAMAGE && has_text_at(f, start - 1))
		start--;
	damage->goes_on = damage->is_text && (has_text_at(f, start - 1) || has_text_at(f, end));
	if (!damage->is_text)
		end = word + WORD_SIZE;
	damage->address = start;
	damage->size = memory__read(f->memory, start, damage->bytes, end - start);
}
