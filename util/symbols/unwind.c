// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/unwind.h"
#include "model/limits.h"

#define DEAD_FRAME_SEARCH 2048

struct walker {
	const struct view *view;
	const struct space *memory;
	struct unwind_regs regs;
};

static bool is_code(const struct view *view, u64 address)
{
	return view__module(view, address) ||
	       vma__allows(space__vma_at(view->space, address), MAPPING_EXEC);
}

static enum cfi_result step_by_table(const struct view *view, const struct space *memory,
				     const struct frame *frame, const struct unwind_regs *regs,
				     struct unwind_regs *caller)
{
	struct placed_image placed;

	if (!symbols__place(view->symbols, frame->module, &placed))
		return CFI_NO_RULE;
	return image__unwind(placed.image, frame->offset - frame->after_call, memory, regs, caller);
}

/* A call to where there is no code, or a leaf with no table, has only pushed its return address. */
static bool step_by_return_address(const struct walker *w, const struct frame *frame,
				   struct unwind_regs *caller)
{
	struct placed_image placed;
	u64 address;

	if (frame->after_call || !space__read_word(w->memory, frame->sp, &address))
		return false;
	/* Without its binary we cannot check for the call; but where no code ran, it is the best
	 * bet. */
	if (!view__follows_call(w->view, address) &&
	    (is_code(w->view, frame->ip) || !is_code(w->view, address) ||
	     frame->sp % 16 != WORD_SIZE ||
	     symbols__place(w->view->symbols, view__module(w->view, address), &placed)))
		return false;
	*caller = w->regs;
	unwind_regs__set(caller, DWARF_IP, address);
	unwind_regs__set(caller, DWARF_SP, frame->sp + WORD_SIZE);
	return true;
}

static bool step_by_frame_pointer(const struct walker *w, const struct frame *frame,
				  struct unwind_regs *caller)
{
	u64 fp = w->regs.value[DWARF_FP], saved, address;
	struct placed_image placed;

	if (!unwind_regs__has(&w->regs, DWARF_FP) || fp < frame->sp || fp % WORD_SIZE ||
	    !space__read_word(w->memory, fp, &saved) ||
	    !space__read_word(w->memory, fp + WORD_SIZE, &address) ||
	    !is_code(w->view, address - 1))
		return false;
	/* Where the code is at hand, it must agree: rbp is often just a number. */
	if (symbols__place(w->view->symbols, view__module(w->view, address - 1), &placed) &&
	    !view__follows_call(w->view, address))
		return false;
	*caller = (struct unwind_regs){};
	unwind_regs__set(caller, DWARF_FP, saved);
	unwind_regs__set(caller, DWARF_IP, address);
	unwind_regs__set(caller, DWARF_SP, fp + 2 * WORD_SIZE);
	return true;
}

/* Moves to the caller of @frame and says how in @next; or returns false, and says why in @end. */
static bool step(struct walker *w, struct frame *frame, struct frame *next, enum stack_end *end)
{
	struct unwind_regs caller;
	enum cfi_result result = step_by_table(w->view, w->memory, frame, &w->regs, &caller);

	*next = (struct frame){ .found_by = FOUND_BY_CFI, .after_call = true };
	*end = result == CFI_OUT_OF_MEMORY ? STACK_OUT_OF_MEMORY : STACK_OUTERMOST;
	if (result == CFI_OUTERMOST || result == CFI_OUT_OF_MEMORY)
		return false;
	if (result == CFI_SIGNAL_FRAME) {
		/* The kernel, and no call, put the trampoline's address there. */
		frame->function = "<signal handler called>";
		frame->after_call = false;
		*next = (struct frame){ .found_by = FOUND_BY_SIGNAL_FRAME };
	} else if (result == CFI_NO_RULE && step_by_return_address(w, frame, &caller)) {
		next->found_by = FOUND_BY_RETURN_ADDRESS;
	} else if (result == CFI_NO_RULE && step_by_frame_pointer(w, frame, &caller)) {
		next->found_by = FOUND_BY_FRAME_POINTER;
	} else if (result == CFI_NO_RULE) {
		*end = STACK_NO_RULE;
		return false;
	}
	next->ip = caller.value[DWARF_IP];
	next->sp = caller.value[DWARF_SP];
	w->regs = caller;
	if (!next->after_call)
		return true;
	*end = STACK_BAD_RETURN;
	/* Only a leaf that keeps its return address in a register has a frame of no size. */
	return (next->sp > frame->sp || (next->sp == frame->sp && !frame->after_call)) &&
	       is_code(w->view, next->ip - 1);
}

void unwind(const struct view *view, const struct space *memory, const struct regs *regs,
	    struct stack *stack)
{
	struct frame next = { .ip = regs__ip(regs),
			      .sp = regs__sp(regs),
			      .found_by = FOUND_BY_REGISTERS };
	struct walker w = { view, memory, {} };
	struct frame *frame;

	for (int nr = 0; nr < NR_DWARF_REGS; nr++)
		unwind_regs__set(&w.regs, nr, regs->r[dwarf_reg(nr)]);
	do {
		if (stack->frames.nr == MAX_FRAMES) {
			stack->end = STACK_TOO_DEEP;
			return;
		}
		frame = vec__push(&stack->frames, next);
		view__name(view, frame);
	} while (step(&w, frame, &next, &stack->end));
}

bool unwind__find_returner(const struct view *view, u64 sp, struct frame *frame)
{
	u64 fp = sp - 2 * WORD_SIZE;

	for (u64 slot = fp; sp - slot < DEAD_FRAME_SEARCH; slot -= WORD_SIZE) {
		struct unwind_regs regs = {}, caller;
		u64 below = 0;

		*frame = (struct frame){ .sp = slot + WORD_SIZE,
					 .found_by = FOUND_BY_DEAD_FRAME,
					 .after_call = true };
		if (!space__read_word(view->space, slot, &frame->ip))
			return false;
		if (!view__follows_call(view, frame->ip))
			continue;
		view__name(view, frame);
		unwind_regs__set(&regs, DWARF_SP, frame->sp);
		/* If it used a frame pointer, its callee saved that just here. */
		if (space__read_word(view->space, slot - WORD_SIZE, &below) && below == fp)
			unwind_regs__set(&regs, DWARF_FP, fp);
		/* It is the one if its frame, by its own table, ends exactly at sp. */
		if (step_by_table(view, view->space, frame, &regs, &caller) == CFI_STEPPED &&
		    caller.value[DWARF_SP] == sp)
			return true;
	}
	return false;
}
