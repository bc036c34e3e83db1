// SPDX-License-Identifier: GPL-2.0-only
/* The stack has run out, or a return address on it is bad. */
#include "analysis/causes/phrases.h"
#include "analysis/fault/history.h"
#include "model/terms.h"

/* How far below the stack pointer a probe may reach, and how far above its end that then is. */
#define PROBE_REACH    (128 * KiB)
#define MAX_FRAME_SIZE (64 * GiB)
#define BIG_FRAME      (16 * KiB)
#define MIN_REPEATS    5
#define CYCLE_SEARCH   32UL

/* The first writable mapping above @address: past the guard, if there is one. */
static const struct vma *writable_above(const struct facts *f, u64 address)
{
	const struct vma *vma = space__vma_above(f->space, address);

	while (vma && !vma__allows(vma, MAPPING_WRITE))
		vma = space__vma_above(f->space, vma->start);
	return vma;
}

/* Code without frame pointers keeps any pointer in that register, but none below the stack's. */
static bool goes_through_frame(const struct facts *f)
{
	const struct operand *operand = f->operand;

	return !operand || operand->base == f->arch->sp ||
	       (operand->base == f->arch->fp && operand->base_value >= f->sp);
}

/* A probe reaches further below the stack pointer than a stray pointer is believed to. */
static bool is_near_stack_pointer(const struct facts *f)
{
	u64 distance = magnitude(f->address - f->sp);

	return distance <= f->page_size || (distance <= PROBE_REACH && goes_through_frame(f));
}

/* A push, a probe, or a use of the frame: not some other pointer that is bad. */
static bool is_frame_access(const struct facts *f, const struct vma *stack)
{
	/* The frame is on the stack, and an index has led out of it. */
	if (f->address >= stack->start || (f->indexing.vma && f->indexing.offset < 0))
		return false;
	return f->address >= f->sp || is_near_stack_pointer(f);
}

static bool has_caller_on(const struct facts *f, const struct vma *stack)
{
	for (size_t i = 1; i < f->stack->frames.nr; i++) {
		if (vma__contains(stack, f->stack->frames.at[i].sp))
			return true;
	}
	return false;
}

static bool has_left(const struct facts *f, const struct vma *stack)
{
	bool landed_in_data = vma__allows(space__vma_at(f->space, f->sp), MAPPING_WRITE);

	if (!stack || !is_frame_access(f, stack))
		return false;
	if (f->sp + f->page_size >= stack->start)
		return f->sp < stack->end;
	if (stack->start - f->sp > MAX_FRAME_SIZE)
		return false;
	/* A big frame; but in writable memory, the stack pointer may as well be a fiber's. */
	if (vma__contains(stack, f->signal->regs.value[f->arch->fp]) &&
	    (!landed_in_data || f->stack->frames.nr > 1))
		return true;
	return stack == f->own_stack && (!landed_in_data || has_caller_on(f, stack) ||
					 stack->start - f->address <= f->page_size);
}

/* A fiber's stack, freed while it runs on it, is no overflow. */
static bool is_on_freed_stack(const struct facts *f)
{
	const struct map_change *unmap = history__last_unmap(f, f->sp);
	u64 page = facts__page_of(f, f->sp);

	if (!unmap || !change__covers(unmap, f->address) || vma__is_accessible(f->vma) ||
	    f->guarded)
		return false;
	return history__touched(f, page, page + f->page_size, unmap->tai) ||
	       (change__has_stack(unmap) && change__covers(unmap, unmap->regs.value[f->arch->sp]));
}

static const struct frame *find_recursion(const struct stack *stack)
{
	const struct frame *best = NULL;
	size_t most = MIN_REPEATS - 1;

	for (size_t i = 0; i < min(stack->frames.nr, CYCLE_SEARCH); i++) {
		const struct frame *candidate = &stack->frames.at[i];
		size_t repeats = 0;

		vec__for_each(frame, &stack->frames)
			repeats += frame__same_function(frame, candidate);
		if ((candidate->function || candidate->module) && repeats > most) {
			best = candidate;
			most = repeats;
		}
	}
	return best;
}

static u64 largest_frame(const struct stack *stack)
{
	u64 largest = 0;

	for (size_t i = 1; i < stack->frames.nr; i++) {
		const struct frame *caller = &stack->frames.at[i];

		if (caller->found_by != FOUND_BY_SIGNAL_FRAME && caller->sp > caller[-1].sp)
			largest = max(largest, caller->sp - caller[-1].sp);
	}
	return largest;
}

/* If one frame has taken most of the stack, recursion above it is beside the point. */
static void find_what_used_it(const struct facts *f, struct finding *finding)
{
	typeof(finding->overflow) *overflow = &finding->overflow;
	u64 largest = largest_frame(f->stack);

	if (overflow->end > f->sp && largest > (overflow->end - f->sp) / 2) {
		overflow->big_frame = largest;
		return;
	}
	overflow->recursion = find_recursion(f->stack);
	if (f->sp + BIG_FRAME < overflow->start)
		overflow->big_frame = overflow->start - f->sp;
}

/* The stack begins at @start. Its mapping may hold much else, so only its owner tells its end. */
static void measure(const struct facts *f, const struct vma *stack, u64 start,
		    struct finding *finding)
{
	const struct delivery *signal = f->signal;
	typeof(finding->overflow) *overflow = &finding->overflow;
	u64 thread_top = facts__page_of(f, f->thread->thread_pointer + 2 * f->page_size - 1);
	bool is_own = stack == f->own_stack;

	*overflow = (typeof(*overflow)){ STACK_OF_FIBER, start };
	if (delivery__is_on_altstack(signal, start)) {
		overflow->kind = STACK_ALTERNATE;
		overflow->end = signal->altstack + signal->altstack_size;
	} else if (is_own && (stack->flags & MAPPING_STACK)) {
		overflow->kind = STACK_OF_MAIN;
		overflow->end = stack->end;
	} else if (is_own && thread_top > start) {
		overflow->kind = STACK_OF_THREAD;
		overflow->end = min(stack->end, thread_top);
	}
	find_what_used_it(f, finding);
}

enum support rule_stack_overflow(const struct facts *f, struct finding *finding)
{
	const struct vma *stack = f->own_stack;

	if (!f->is_page_fault || f->access == MAPPING_EXEC || !f->maps_known ||
	    is_on_freed_stack(f))
		return SUPPORT_NONE;
	/* A guard region is part of its stack's mapping, and that of the stacks next to it. */
	if (f->guarded && is_near_stack_pointer(f)) {
		measure(f, f->guarded, facts__page_of(f, f->address) + f->page_size, finding);
		return SUPPORT_DECISIVE;
	}
	/* A fiber or a signal handler has a stack of its own. */
	if (!has_left(f, stack))
		stack = writable_above(f, f->address);
	if (f->guarded || !has_left(f, stack))
		return SUPPORT_NONE;
	measure(f, stack, stack->start, finding);
	return SUPPORT_DECISIVE;
}

/* The return address is sound if code was there: the code is what went away. */
static bool had_code(const struct facts *f)
{
	const struct map_change *unmap = history__last_unmap(f, f->address);

	if ((f->module && f->module->info.removed) || (unmap && (unmap->old_prot & MAPPING_EXEC)))
		return true;
	vec__for_each(change, &f->snapshot->changes) {
		if (change__covers(change, f->address) && (change->old_prot & MAPPING_EXEC) &&
		    !(change->flags & CHANGE_WAS_FILE))
			return true;
	}
	return false;
}

enum support rule_smashed_return(const struct facts *f, struct finding *finding __maybe_unused)
{
	if (f->arrival != ARRIVED_BY_RETURN || (f->has_address && had_code(f)))
		return SUPPORT_NONE;
	return SUPPORT_DECISIVE;
}

/* "the 8 MiB stack". The size of a fiber's is not known: its mapping may hold much else. */
static struct text stack_text(const struct finding *finding)
{
	struct text size = size_text(finding->overflow.end - finding->overflow.start);

	if (finding->overflow.kind == STACK_OF_FIBER)
		return textf("a stack that is not the thread's own");
	return textf("the %s %sstack", size.s,
		     finding->overflow.kind == STACK_ALTERNATE ? "alternate signal " : "");
}

void word_stack_overflow(struct wording *w)
{
	const typeof(w->finding->overflow) *overflow = &w->finding->overflow;
	const struct facts *f = w->f;
	const char *sp = register_name(f, f->arch->sp);
	char *name __free = overflow->recursion ? frame__label(overflow->recursion) : NULL;

	add_evidence(w,
		     "The stack ends at 0x%llx%s; %s is 0x%llx, and the %s is %s below the stack.",
		     overflow->start, f->guarded ? ", in a guard region" : "", sp, f->sp,
		     access__name(f->access) ?: "access",
		     size_text(overflow->start - f->address).s);
	if (name)
		conclude(w, "Stack overflow: recursion through %s used up %s.", name,
			 stack_text(w->finding).s);
	else if (overflow->big_frame)
		conclude(w,
			 "Stack overflow: one big frame (a large local array, or alloca) "
			 "takes %s or more.",
			 size_text(overflow->big_frame).s);
	else
		conclude(w, "Stack overflow: %s is used up.", stack_text(w->finding).s);
}

void word_smashed_return(struct wording *w)
{
	const struct facts *f = w->f;
	u64 slot = f->arch->link != NO_REG ? 0 : f->sp - (f->address == f->ip ? WORD_SIZE : 0);
	char *filling __free = describe_smashing(f, f->address, slot);

	if (!f->has_address) {
		conclude(w,
			 "Smashed return address: `%s` was refused, so the address on the stack is "
			 "invalid.",
			 f->insn.text);
		return;
	}
	if (f->arch->link != NO_REG)
		add_evidence(w, "The return address is in %s.", register_name(f, f->arch->link));
	else
		add_evidence(w, "The return address was at 0x%llx.", slot);
	conclude(w, "Smashed return address: return to 0x%llx%s.", f->address, filling);
}
