// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/outcome/handlers.h"

#include "model/signals.h"
#include "runtimes/go/go.h"

/* With this much of the memory where a frame would be, not finding it means that it is gone. */
#define ENOUGH_TO_SEARCH KiB

enum frame_state { FRAME_GONE, FRAME_NOT_COPIED, FRAME_THERE };
enum mask_state { MASK_SAYS_NOTHING, STILL_BLOCKED, WAS_UNBLOCKED };

bool delivery__repeats(const struct delivery *later, const struct delivery *earlier,
		       const struct arch *arch)
{
	if (later->ip != earlier->ip || later->sp != earlier->sp)
		return later->failed_frame && later->prior.tai == earlier->tai;
	register_list__for_each(reg, &arch->general) {
		if (earlier->trap.kind && later->regs.value[*reg] != earlier->regs.value[*reg])
			return false;
	}
	return true;
}

static bool unwinds_to_signal(const struct handler_question *q)
{
	vec__for_each(frame, &q->stack->frames) {
		if (frame->found_by == FOUND_BY_SIGNAL_FRAME && frame->sp == q->earlier->sp)
			return true;
	}
	return false;
}

/* The unwinder went past the place of the signal, and met no handler. */
static bool unwinds_past_signal(const struct handler_question *q)
{
	vec__for_each(frame, &q->stack->frames) {
		if (frame->found_by == FOUND_BY_CFI &&
		    frame->sp - q->earlier->sp < q->snapshot->host.arch->max_signal_frame)
			return true;
	}
	return false;
}

/* The address below which the kernel wrote the signal's frame. */
static u64 frame_top(const struct handler_question *q)
{
	const struct delivery *signal = q->earlier;

	if (signal->flags & SIGNAL_TO_ALTSTACK)
		return signal->altstack + signal->altstack_size;
	return signal->sp - q->snapshot->host.arch->red_zone;
}

static enum frame_state find_frame(const struct handler_question *q)
{
	const struct arch *arch = q->snapshot->host.arch;
	u64 top = frame_top(q) & ~(WORD_SIZE - 1), word;
	size_t seen = 0;

	if (q->snapshot->process.flags & PROCESS_COMPAT)
		return FRAME_NOT_COPIED;
	for (u64 back = WORD_SIZE; back < arch->max_signal_frame; back += WORD_SIZE) {
		if (!memory__read_word(&q->snapshot->space.memory, top - back, &word))
			continue;
		if (arch->is_saved_context(&q->snapshot->space.memory, top - back, q->earlier))
			return FRAME_THERE;
		seen += WORD_SIZE;
	}
	/* With holes in the copy, the frame may be in one of them. */
	if (q->snapshot->process.nr_shed ||
	    (q->snapshot->process.flags & (PROCESS_ABRIDGED | PROCESS_WITHHELD)))
		return FRAME_NOT_COPIED;
	return seen >= ENOUGH_TO_SEARCH ? FRAME_GONE : FRAME_NOT_COPIED;
}

/* A handler returns or jumps off the alternate stack, and only another signal leads back on. */
static bool is_still_on_altstack(const struct handler_question *q)
{
	return (q->earlier->flags & SIGNAL_TO_ALTSTACK) && q->later->prior.tai == q->earlier->tai &&
	       delivery__is_on_altstack(q->earlier, q->later->sp);
}

/* As on a fiber. An overflowed stack pointer is in no writable mapping, and so on no stack. */
static bool is_on_another_stack(const struct handler_question *q)
{
	const struct vma *then = space__vma_at(&q->snapshot->space, q->earlier->sp);
	const struct vma *now = space__vma_at(&q->snapshot->space, q->later->sp);

	return then && vma__allows(now, MAPPING_WRITE) && now != then &&
	       !delivery__is_on_altstack(q->later, q->later->sp);
}

/* Returning from the handler unblocks its signal, and so does siglongjmp(). */
static enum mask_state read_mask(const struct handler_question *q)
{
	const struct delivery *end = thread__end(q->thread);

	if (!(q->earlier->flags & SIGNAL_BLOCKS_ITSELF))
		return MASK_SAYS_NOTHING;
	for (const struct delivery *next = q->earlier + 1; next <= end; next++) {
		if (next->signo != q->earlier->signo)
			continue;
		/* The same signal came again, and from then on the mask is its doing. */
		if (next->flags & SIGNAL_HAS_HANDLER)
			return next <= q->later ? WAS_UNBLOCKED : MASK_SAYS_NOTHING;
		/* To deliver a trap, the kernel unblocks its signal. */
		if (next->trap.kind)
			return MASK_SAYS_NOTHING;
	}
	if (q->thread->blocked & signal_bit(q->earlier->signo))
		return STILL_BLOCKED;
	return q->later == end ? WAS_UNBLOCKED : MASK_SAYS_NOTHING;
}

static bool was_raised_again(const struct handler_question *q)
{
	return (q->later->flags & SIGNAL_FROM_SELF) && q->later->signo == q->earlier->signo;
}

/* As by a write barrier. A crash handler leaves the page as it is. */
static bool was_mended(const struct handler_question *q)
{
	const struct trap *trap = &q->earlier->trap;
	const struct vma *vma = space__vma_at(&q->snapshot->space, trap->address);

	return trap->kind == TRAP_PAGE_FAULT && vma &&
	       prot__permits(vma->flags, trap->fault.access);
}

/* A handler may switch to a stack of its own, from which no unwinding leads back. */
static enum whereabouts judge_other_stack(const struct handler_question *q)
{
	bool may_be_open = q->earlier->flags & SIGNAL_BLOCKS_ITSELF ?
				   read_mask(q) == STILL_BLOCKED :
				   !(q->earlier->flags & SIGNAL_SITE_SEEN) && !was_mended(q);

	return may_be_open && find_frame(q) != FRAME_GONE ? WHEREABOUTS_UNKNOWN : OUTSIDE;
}

static bool is_fatal_in_any_case(const struct handler_question *q)
{
	return (q->thread->flags & THREAD_CRASHED) && q->later->signo &&
	       !(q->later->flags & SIGNAL_AT_DEATH);
}

/* For when the unwinder got stuck on the way. */
static enum whereabouts infer(const struct handler_question *q)
{
	bool is_routine = q->earlier->flags & SIGNAL_SITE_SEEN;
	enum frame_state frame = find_frame(q);
	enum mask_state mask = read_mask(q);

	if (frame == FRAME_GONE)
		return OUTSIDE;
	if (is_still_on_altstack(q) || was_raised_again(q))
		return INSIDE_INFERRED;
	if (is_on_another_stack(q))
		return judge_other_stack(q);
	/* A crash handler may unblock its signal too, before it ends the process. */
	if (mask == WAS_UNBLOCKED)
		return is_routine || q->later->trap.kind ? OUTSIDE : WHEREABOUTS_UNKNOWN;
	/* A frame, and a blocked signal, both outlive a long jump: neither can make a crash. */
	if (!is_fatal_in_any_case(q))
		return WHEREABOUTS_UNKNOWN;
	if (mask == STILL_BLOCKED || (frame == FRAME_THERE && !is_routine))
		return INSIDE_INFERRED;
	return WHEREABOUTS_UNKNOWN;
}

/* A call that returns to the place of a recovered fault looks the same, but for its name. */
static enum whereabouts judge_panic(const struct handler_question *q)
{
	struct frame panicker = { .ip = q->thread->goroutine.panicker, .after_call = true };

	if (panicker.ip)
		view__name(&(struct view){ q->symbols, q->snapshot, &q->snapshot->space,
					   q->later->tai },
			   &panicker);
	return !panicker.function || go__begins_panic(panicker.function) ? INSIDE : OUTSIDE;
}

enum whereabouts handler_question__answer(const struct handler_question *q)
{
	if (q->earlier->flags & SIGNAL_BEGAN_PANIC)
		return judge_panic(q);
	if (delivery__repeats(q->later, q->earlier, q->snapshot->host.arch) || unwinds_to_signal(q))
		return INSIDE;
	if (unwinds_past_signal(q))
		return OUTSIDE;
	if (q->stack->end == STACK_OUTERMOST)
		return is_on_another_stack(q) ? judge_other_stack(q) : OUTSIDE;
	return infer(q);
}
