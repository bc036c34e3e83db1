// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/unwind.h"

#include "model/limits.h"

#define DEAD_FRAME_SEARCH 2048

struct walker {
	const struct view *view;
	const struct arch *arch;
	const struct space *memory;
};

static bool has_binary_at(const struct view *view, u64 address)
{
	struct placed_image placed;

	return symbols__place(view->symbols, view__module(view, address), &placed);
}

static enum cfi_result step_by_table(const struct walker *w, const struct frame *frame,
				     struct registers *caller)
{
	struct expression_context context = { w->arch, w->memory, &frame->regs };
	struct placed_image placed;

	if (!symbols__place(w->view->symbols, frame->module, &placed))
		return CFI_NO_RULE;
	context.bias = placed.bias;
	return image__unwind(placed.image, frame->offset - frame->after_call, &context, caller);
}

/* Not every libc gives its trampoline a table. */
static bool step_out_of_signal(const struct walker *w, const struct frame *frame,
			       struct registers *caller)
{
	u8 code[MAX_SIGRETURN_LENGTH];

	return frame->after_call &&
	       view__read_code(w->view, frame->ip, code, sizeof(code)) == sizeof(code) &&
	       w->arch->is_sigreturn(code) &&
	       w->arch->step_out_of_signal(w->memory, frame->sp, caller);
}

/* A call to where there is no code, or a leaf with no table, has only left its return address. */
static bool step_by_return_address(const struct walker *w, const struct frame *frame,
				   struct registers *caller)
{
	u64 address;

	if (frame->after_call || !w->arch->step_out_of_leaf(w->memory, &frame->regs, caller))
		return false;
	address = caller->value[w->arch->ip];
	if (view__follows_call(w->view, address))
		return true;
	/* With no binary the call cannot be checked; but where no code ran, it is likely. */
	return !view__is_code(w->view, frame->ip) && view__is_code(w->view, address) &&
	       caller->value[w->arch->sp] % w->arch->stack_alignment == 0 &&
	       !has_binary_at(w->view, address);
}

static bool step_by_frame_pointer(const struct walker *w, const struct frame *frame,
				  struct registers *caller)
{
	u64 fp = frame->regs.value[w->arch->fp], saved, address;

	if (!registers__has(&frame->regs, w->arch->fp) || fp < frame->sp || fp % WORD_SIZE ||
	    !space__read_word(w->memory, fp, &saved) ||
	    !space__read_word(w->memory, fp + WORD_SIZE, &address) ||
	    !view__is_code(w->view, address - 1))
		return false;
	/* Where the code is at hand, it must agree: the register is often just a number. */
	if (has_binary_at(w->view, address - 1) && !view__follows_call(w->view, address))
		return false;
	*caller = (struct registers){};
	registers__set(caller, w->arch->fp, saved);
	registers__set(caller, w->arch->ip, address);
	registers__set(caller, w->arch->sp, fp + 2 * WORD_SIZE);
	return true;
}

static struct frame frame_of(const struct arch *arch, const struct registers *regs,
			     enum found_by found_by)
{
	return (struct frame){
		.ip = regs->value[arch->ip],
		.sp = regs->value[arch->sp],
		.regs = *regs,
		.found_by = found_by,
		.after_call = found_by != FOUND_BY_REGISTERS && found_by != FOUND_BY_SIGNAL_FRAME,
	};
}

/* makecontext() and its kin put a function's entry in the place of a return address. */
static bool is_base_of_fiber(const struct walker *w, const struct frame *frame)
{
	struct placed_image placed;
	struct code_range row;

	return frame->found_by == FOUND_BY_CFI &&
	       symbols__place(w->view->symbols, view__module(w->view, frame->ip), &placed) &&
	       image__unwind_row(placed.image, frame->ip - placed.bias, &row) &&
	       row.start == frame->ip - placed.bias && !view__follows_call(w->view, frame->ip);
}

/* Only a leaf that keeps its return address in a register has a frame of no size. */
static bool may_be_caller(const struct walker *w, const struct frame *next,
			  const struct frame *frame)
{
	return (next->sp > frame->sp || (next->sp == frame->sp && !frame->after_call)) &&
	       view__is_code(w->view, next->ip - 1);
}

/* Finds the caller of @frame; or returns false, and says why in @end. */
static bool step(const struct walker *w, struct frame *frame, struct frame *next,
		 enum stack_end *end)
{
	struct registers caller;
	enum cfi_result result = step_by_table(w, frame, &caller);
	enum found_by found_by = FOUND_BY_CFI;

	*end = result == CFI_OUT_OF_MEMORY ? STACK_OUT_OF_MEMORY : STACK_OUTERMOST;
	if (result == CFI_OUTERMOST || result == CFI_OUT_OF_MEMORY)
		return false;
	if (result == CFI_SIGNAL_FRAME ||
	    (result == CFI_NO_RULE && step_out_of_signal(w, frame, &caller))) {
		/* The kernel, and no call, put the trampoline's address there. */
		frame->function = "<signal handler called>";
		frame->after_call = false;
		found_by = FOUND_BY_SIGNAL_FRAME;
	} else if (result == CFI_NO_RULE && step_by_return_address(w, frame, &caller)) {
		found_by = FOUND_BY_RETURN_ADDRESS;
	} else if (result == CFI_NO_RULE && step_by_frame_pointer(w, frame, &caller)) {
		found_by = FOUND_BY_FRAME_POINTER;
	} else if (result == CFI_NO_RULE) {
		*end = STACK_NO_RULE;
		return false;
	}
	*next = frame_of(w->arch, &caller, found_by);
	*end = STACK_BAD_RETURN;
	return !next->after_call || may_be_caller(w, next, frame);
}

void unwind(const struct view *view, const struct space *memory, const struct registers *regs,
	    struct stack *stack)
{
	struct walker w = { view, view->crash->host.arch, memory };
	struct frame next = frame_of(w.arch, regs, FOUND_BY_REGISTERS), *frame;
	bool is_base;

	do {
		if (stack->frames.nr == MAX_FRAMES) {
			stack->end = STACK_TOO_DEEP;
			return;
		}
		frame = vec__push(&stack->frames, next);
		is_base = is_base_of_fiber(&w, frame);
		frame->after_call &= !is_base;
		view__name(view, frame);
		stack->end = STACK_OUTERMOST;
	} while (!is_base && step(&w, frame, &next, &stack->end));
}

static void add_lone_frame(const struct view *view, u64 ip, struct stack *stack)
{
	view__name(view, vec__push(&stack->frames, (struct frame){ .ip = ip }));
	stack->end = STACK_OUT_OF_MEMORY;
}

void unwind_delivery(const struct view *view, const struct delivery *delivery, struct stack *stack)
{
	if (view->crash->process.flags & PROCESS_COMPAT)
		add_lone_frame(view, delivery->ip, stack);
	else
		unwind(view, view->space, &delivery->regs, stack);
}

void unwind_free(const struct view *view, const struct logged_free *free, struct stack *stack)
{
	struct registers regs = free->regs;
	struct space memory = {};

	space__add_memory(&memory, free->stack.address,
			  cursor__of(free->stack.bytes, free->stack.size));
	/* The rule for the frame is that of its call, which ends just before the return address. */
	regs.value[view->crash->host.arch->ip]--;
	unwind(view, &memory, &regs, stack);
	space__exit(&memory);
	if (!stack->frames.nr)
		return;
	stack->frames.at->ip++;
	stack->frames.at->after_call = true;
	view__name(view, stack->frames.at);
}

void unwind_change(const struct view *view, const struct map_change *change, struct stack *stack)
{
	struct view then = *view;
	struct space memory = {};

	then.tai = change->tai;
	if (!change__has_stack(change)) {
		add_lone_frame(&then, change->ip, stack);
		return;
	}
	space__add_memory(&memory, change->stack.address,
			  cursor__of(change->stack.bytes, change->stack.size));
	unwind(&then, &memory, &change->regs, stack);
	space__exit(&memory);
}

bool unwind__find_returner(const struct view *view, u64 sp, struct frame *frame)
{
	struct walker w = { view, view->crash->host.arch, view->space };
	u64 fp = sp - 2 * WORD_SIZE;

	for (u64 slot = fp; sp - slot < DEAD_FRAME_SEARCH; slot -= WORD_SIZE) {
		struct registers regs = {}, caller;
		u64 ip, below = 0;

		if (!space__read_word(view->space, slot, &ip))
			return false;
		if (!view__follows_call(view, ip))
			continue;
		registers__set(&regs, w.arch->ip, ip);
		registers__set(&regs, w.arch->sp, slot + WORD_SIZE);
		/* If it used a frame pointer, its callee saved that just here. */
		if (space__read_word(view->space, slot - WORD_SIZE, &below) && below == fp)
			registers__set(&regs, w.arch->fp, fp);
		*frame = frame_of(w.arch, &regs, FOUND_BY_DEAD_FRAME);
		view__name(view, frame);
		/* It is the one if its frame, by its own table, ends exactly at sp. */
		if (step_by_table(&w, frame, &caller) == CFI_STEPPED &&
		    caller.value[w.arch->sp] == sp)
			return true;
	}
	return false;
}
