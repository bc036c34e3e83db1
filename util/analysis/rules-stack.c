// SPDX-License-Identifier: GPL-2.0-only
/* The stack has run out, or a return address on it is bad. */
#include "analysis/rules.h"

/* How far below rsp a stack probe may reach, and how far above its end rsp then is. */
#define PROBE_REACH    (128 * KiB)
#define MAX_FRAME_SIZE (64 * GiB)
#define MIN_REPEATS    5

/* The first writable mapping above @address: past the guard, if there is one. */
static const struct vma *writable_above(const struct facts *f, u64 address)
{
	const struct vma *vma = space__vma_above(f->space, address);

	while (vma && !vma__allows(vma, MAPPING_WRITE))
		vma = space__vma_above(f->space, vma->map.start);
	return vma;
}

/* A push, a probe, or a use of the frame: not some other pointer that is bad. */
static bool is_frame_access(const struct facts *f, const struct vma *stack)
{
	const struct operand *operand = f->operand;

	if (f->address >= stack->map.start)
		return false;
	if (f->address + RED_ZONE >= f->sp)
		return true;
	return f->sp - f->address <= PROBE_REACH &&
	       (!operand || operand->base == RSP || operand->base == RBP ||
		stack->map.start - f->address <= PAGE_BYTES);
}

static bool has_left(const struct facts *f, const struct vma *stack)
{
	const struct vma *at_sp = space__vma_at(f->space, f->sp);
	u64 fp = regs__fp(&f->signal->regs);

	if (!stack || !is_frame_access(f, stack))
		return false;
	if (f->sp + PAGE_BYTES >= stack->map.start)
		return f->sp < stack->map.end;
	if (stack->map.start - f->sp > MAX_FRAME_SIZE)
		return false;
	/* A big frame. If it landed in writable memory, rsp may as well be a coroutine's. */
	if (vma__contains(stack, fp) &&
	    (!vma__allows(at_sp, MAPPING_WRITE) || f->stack->frames.nr > 1))
		return true;
	if (stack != f->own_stack)
		return false;
	if (!vma__allows(at_sp, MAPPING_WRITE))
		return true;
	for (size_t i = 1; i < f->stack->frames.nr; i++) {
		if (vma__contains(stack, f->stack->frames.at[i].sp))
			return true;
	}
	return stack->map.start - f->address <= PAGE_BYTES;
}

/* A coroutine's stack, freed while it runs on it, is no overflow. */
static bool is_on_freed_stack(const struct facts *f)
{
	const struct map_change *unmap = last_unmap_of(f, f->sp);

	return unmap && change__covers(&unmap->change, f->address) && !vma__is_accessible(f->vma) &&
	       (was_touched(f, page_of(f->sp), page_of(f->sp) + PAGE_BYTES, unmap->change.tai) ||
		(unmap->has_stack && change__covers(&unmap->change, regs__sp(&unmap->regs))));
}

static const struct frame *most_repeated(const struct stack *stack, size_t *count)
{
	const struct frame *best = NULL;

	*count = 0;
	for (size_t i = 0; i < min(stack->frames.nr, 32UL); i++) {
		size_t repeats = 0;

		vec__for_each(frame, &stack->frames)
			repeats += frame__same_function(frame, &stack->frames.at[i]);
		if ((stack->frames.at[i].function || stack->frames.at[i].module) &&
		    repeats > *count) {
			best = &stack->frames.at[i];
			*count = repeats;
		}
	}
	return best;
}

bool rule_stack_overflow(const struct facts *f, struct cause *cause)
{
	const struct vma *stack = f->own_stack;
	const struct frame *repeated;
	struct text size;
	size_t repeats;

	if (!f->is_page_fault || f->access == MAPPING_EXEC || !f->maps_known ||
	    is_on_freed_stack(f))
		return false;
	/* A coroutine or a signal handler has a stack of its own. */
	if (!has_left(f, stack))
		stack = writable_above(f, f->address);
	if (!has_left(f, stack))
		return false;
	size = size_text(stack->map.end - stack->map.start);
	add_evidence(
		cause,
		"The stack is 0x%llx..0x%llx; rsp is 0x%llx, and the %s is %s below the stack.",
		stack->map.start, stack->map.end, f->sp, access__name(f->access),
		size_text(stack->map.start - f->address).s);
	repeated = most_repeated(f->stack, &repeats);
	if (repeated && repeats >= MIN_REPEATS) {
		char *name __free = frame__label(repeated);

		return conclude(cause, "Stack overflow: recursion through %s used up the %s stack.",
				name, size.s);
	}
	if (f->sp + 16 * KiB < stack->map.start)
		return conclude(cause,
				"Stack overflow: one big frame (a large local array, or alloca) "
				"put rsp %s below the stack.",
				size_text(stack->map.start - f->sp).s);
	return conclude(cause, "Stack overflow: the %s stack is used up.", size.s);
}

bool rule_smashed_return(const struct facts *f, struct cause *cause)
{
	struct text pattern = pattern_text(f->address);
	const struct map_change *unmap;

	if (f->arrival != ARRIVED_BY_RETURN)
		return false;
	if (!f->has_address)
		return conclude(cause,
				"Smashed return address: ret was refused, so the address on the "
				"stack is invalid; look for an overflow of a local array.");
	/* The return address is sound if code was there: the code is what went away. */
	unmap = last_unmap_of(f, f->address);
	if ((f->module && f->module->info.removed) ||
	    (unmap && (unmap->change.old_prot & MAPPING_EXEC)))
		return false;
	vec__for_each(entry, &f->crash->changes) {
		if (change__covers(&entry->change, f->address) &&
		    (entry->change.old_prot & MAPPING_EXEC) && !entry->change.was_file)
			return false;
	}
	add_evidence(cause, "The return address was at 0x%llx.",
		     f->address == f->ip ? f->sp - WORD_SIZE : f->sp);
	return conclude(cause,
			"Smashed return address: return to 0x%llx%s%s; look for an overflow of a "
			"local array.",
			f->address, pattern.s[0] ? ", which is " : "", pattern.s);
}
