// SPDX-License-Identifier: GPL-2.0-only
#include "code/unwind.h"

#include "code/scan.h"
#include "code/unwind-go.h"
#include "model/limits.h"

#define DEAD_FRAME_SEARCH 2048
#define SCAN_BUDGET	  (64 * 1024) /* instructions, for one stack */
#define ENTRY_CODE_SIZE	  64

struct walker {
	const struct view *view;
	const struct arch *arch;
	const struct memory *memory;
	struct goroutine goroutine;
	u32 scan_budget;
};

static bool has_binary_at(const struct view *view, u64 address)
{
	struct placed_image placed;

	return symbols__place(view->symbols, view__module(view, address), &placed);
}

/* libdw does not say whether a return address is signed, and nothing else can. */
static void drop_signature(const struct walker *w, struct registers *caller)
{
	caller->value[w->arch->ip] = host__unsigned(&w->view->snapshot->host,
						    caller->value[w->arch->ip]);
}

static enum cfi_result step_by_table(const struct walker *w, const struct frame *frame,
				     struct registers *caller)
{
	struct expression_context context = { w->arch, w->memory, &frame->regs };
	struct placed_image placed;
	enum cfi_result result;

	if (!symbols__place(w->view->symbols, frame->module, &placed))
		return CFI_NO_RULE;
	context.bias = placed.bias;
	result = image__unwind(placed.image, frame->offset - frame->after_call, &context, caller);
	if (result == CFI_STEPPED)
		drop_signature(w, caller);
	return result;
}

/* Not every libc gives its trampoline a table. */
static bool step_out_of_signal(const struct walker *w, const struct frame *frame,
			       struct registers *caller)
{
	return frame->after_call && view__is_sigreturn(w->view, frame->ip) &&
	       w->arch->step_out_of_signal(w->memory, frame->sp, caller);
}

/* A call to where there is no code, or a leaf with no table, has only left its return address. */
static bool step_by_return_address(const struct walker *w, const struct frame *frame,
				   struct registers *caller)
{
	u64 address;

	if (frame->after_call || !w->arch->step_out_of_leaf(w->memory, &frame->regs, caller))
		return false;
	drop_signature(w, caller);
	address = caller->value[w->arch->ip];
	if (view__follows_call(w->view, address))
		return true;
	/* With no binary the call cannot be checked; but where no code ran, it is likely. */
	return !view__is_code(w->view, frame->ip) && view__is_code(w->view, address) &&
	       caller->value[w->arch->sp] % w->arch->stack_alignment == 0 &&
	       !has_binary_at(w->view, address);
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

/*
 * A call that pushes its return address begins the frame with the record. Otherwise that mostly
 * lies at the bottom, and so the caller's own record is where its stack pointer was.
 */
static u64 sp_above_record(const struct walker *w, u64 fp, u64 saved_fp)
{
	return w->arch->link != NO_REG && saved_fp > fp ? saved_fp : fp + 2 * WORD_SIZE;
}

/* Whether @regs, by a table, lead elsewhere than the record that their frame pointer is at. */
static bool belies_record(const struct walker *w, const struct registers *regs)
{
	struct frame frame = frame_of(w->arch, regs, FOUND_BY_FRAME_POINTER);
	struct registers caller = {};
	u64 address = 0;

	view__name(w->view, &frame);
	memory__read_word(w->memory, regs->value[w->arch->fp] + WORD_SIZE, &address);
	return step_by_table(w, &frame, &caller) != CFI_NO_RULE &&
	       caller.value[w->arch->ip] != host__unsigned(&w->view->snapshot->host, address);
}

static bool step_by_frame_pointer(const struct walker *w, const struct frame *frame,
				  struct registers *caller)
{
	u64 fp = frame->regs.value[w->arch->fp], saved, address;

	if (!registers__has(&frame->regs, w->arch->fp) || fp < frame->sp || fp % WORD_SIZE ||
	    !memory__read_word(w->memory, fp, &saved) ||
	    !memory__read_word(w->memory, fp + WORD_SIZE, &address))
		return false;
	address = host__unsigned(&w->view->snapshot->host, address);
	if (!view__is_code(w->view, address - 1))
		return false;
	/* Where the code is at hand, it must agree: the register is often just a number. */
	if (has_binary_at(w->view, address - 1) && !view__follows_call(w->view, address))
		return false;
	*caller = (struct registers){};
	registers__set(caller, w->arch->fp, saved);
	registers__set(caller, w->arch->ip, address);
	registers__set(caller, w->arch->sp, sp_above_record(w, fp, saved));
	if (w->arch->link != NO_REG && belies_record(w, caller))
		registers__set(caller, w->arch->sp, fp + 2 * WORD_SIZE);
	return true;
}

/* makecontext() and its kin put a function's entry in the place of a return address. */
static bool is_base_of_fiber(const struct walker *w, const struct frame *frame)
{
	struct placed_image placed;
	struct code_range row;

	return frame->found_by == FOUND_BY_CFI && frame->after_call &&
	       symbols__place(w->view->symbols, view__module(w->view, frame->ip), &placed) &&
	       image__unwind_row(placed.image, frame->ip - placed.bias, &row) &&
	       row.start == frame->ip - placed.bias && !view__follows_call(w->view, frame->ip) &&
	       !view__is_sigreturn(w->view, frame->ip);
}

/* Only a leaf that keeps its return address in a register has a frame of no size. */
static bool may_be_caller(const struct walker *w, const struct frame *next,
			  const struct frame *frame)
{
	return (next->sp > frame->sp || (next->sp == frame->sp && !frame->after_call)) &&
	       view__is_code(w->view, next->ip - 1);
}

/* A binary that is merely missing has its tables, and a scan would skip all its frames. */
static enum scan_result step_by_scan(struct walker *w, const struct frame *frame,
				     struct registers *caller)
{
	struct code_walk walk = { w->view, frame, &w->scan_budget };
	u64 address = frame->ip - frame->after_call;

	if (frame->module ? !has_binary_at(w->view, address) : !view__is_code(w->view, address))
		return SCAN_FOUND_NOTHING;
	return scan_for_caller(&walk, w->memory, caller);
}

static bool is_at_entry(const struct walker *w, const struct frame *frame)
{
	struct placed_image placed;

	return frame->after_call && symbols__place(w->view->symbols, frame->module, &placed) &&
	       (frame->module->info.flags & MODULE_EXE) &&
	       frame->offset - image__layout(placed.image)->entry < ENTRY_CODE_SIZE;
}

/* What starts a thread clears the frame pointer and any link register, and never returns. */
static bool is_start_of_thread(const struct walker *w, const struct frame *frame)
{
	u64 fp = frame->regs.value[w->arch->fp], record[2];

	if (!registers__has(&frame->regs, w->arch->fp))
		return false;
	if (fp && w->arch->link != NO_REG)
		return memory__read(w->memory, fp, record, sizeof(record)) == sizeof(record) &&
		       !record[0] && !record[1];
	return frame->found_by == FOUND_BY_SCAN && !fp &&
	       memory__read_word(w->memory, frame->sp, record);
}

/* The return address and the frame pointer are taken as they are, unless the code knows better. */
static bool step_without_table(struct walker *w, const struct frame *frame, struct frame *next,
			       enum stack_end *end)
{
	struct registers plain, scanned;
	enum scan_result scan;
	bool by_address, has_plain;

	*end = STACK_OUTERMOST;
	if (is_at_entry(w, frame))
		return false;
	by_address = step_by_return_address(w, frame, &plain);
	has_plain = by_address || step_by_frame_pointer(w, frame, &plain);
	scan = step_by_scan(w, frame, &scanned);
	if (scan == SCAN_MEASURED)
		has_plain = has_plain && plain.value[w->arch->sp] == scanned.value[w->arch->sp];
	if (has_plain) {
		*next = frame_of(w->arch, scan == SCAN_MEASURED && !by_address ? &scanned : &plain,
				 by_address ? FOUND_BY_RETURN_ADDRESS : FOUND_BY_FRAME_POINTER);
	} else if (scan != SCAN_FOUND_NOTHING) {
		*next = frame_of(w->arch, &scanned, FOUND_BY_SCAN);
		next->is_guess = scan == SCAN_GUESSED;
	} else {
		*end = is_start_of_thread(w, frame) ? STACK_OUTERMOST : STACK_NO_RULE;
		return false;
	}
	*end = STACK_BAD_RETURN;
	return may_be_caller(w, next, frame);
}

/* Go's own table comes first, so that a stripped binary gives the same frames. */
static enum cfi_result step_by_any_table(struct walker *w, const struct frame *frame,
					 struct registers *caller, enum go_link *link)
{
	enum cfi_result result = go__step(w->view, w->memory, frame, &w->goroutine, caller, link);
	struct registers interrupted;

	if (result == CFI_NO_RULE) {
		result = step_by_table(w, frame, caller);
		/* A table that does not say "signal" is that of the code before the trampoline. */
		if (result == CFI_SIGNAL_FRAME)
			return result;
	}
	if (!step_out_of_signal(w, frame, &interrupted))
		return result;
	*caller = interrupted;
	return CFI_SIGNAL_FRAME;
}

/* Finds the caller of @frame; or returns false, and says why in @end. */
static bool step(struct walker *w, struct frame *frame, struct frame *next, enum stack_end *end)
{
	struct registers caller;
	enum go_link link;
	enum cfi_result result = step_by_any_table(w, frame, &caller, &link);

	if (result == CFI_NO_RULE)
		return step_without_table(w, frame, next, end);
	*end = result == CFI_OUT_OF_MEMORY ? STACK_OUT_OF_MEMORY : STACK_OUTERMOST;
	if (result == CFI_OUTERMOST || result == CFI_OUT_OF_MEMORY)
		return false;
	if (result == CFI_SIGNAL_FRAME) {
		/* The kernel, and no call, put the trampoline's address there. */
		frame->function = "<signal handler called>";
		frame->after_call = false;
		*next = frame_of(w->arch, &caller, FOUND_BY_SIGNAL_FRAME);
		return true;
	}
	*next = frame_of(w->arch, &caller, FOUND_BY_CFI);
	next->after_call = link == GO_CALLED;
	*end = STACK_BAD_RETURN;
	return link != GO_CALLED || may_be_caller(w, next, frame);
}

static void walk(struct walker *w, struct frame next, struct stack *stack)
{
	struct frame *frame;
	bool is_base;

	do {
		if (stack->frames.nr >= MAX_FRAMES) {
			stack->end = STACK_TOO_DEEP;
			return;
		}
		frame = vec__push(&stack->frames, next);
		is_base = is_base_of_fiber(w, frame);
		frame->after_call &= !is_base;
		view__name(w->view, frame);
		stack->end = STACK_OUTERMOST;
	} while (!is_base && step(w, frame, &next, &stack->end));
}

void unwind(const struct view *view, const struct memory *memory, const struct registers *regs,
	    struct stack *stack)
{
	struct walker w = { view, view->snapshot->host.arch, memory, .scan_budget = SCAN_BUDGET };
	struct registers first = *regs;

	goroutine__find(&w.goroutine, view->snapshot, &first);
	walk(&w, frame_of(w.arch, &first, FOUND_BY_REGISTERS), stack);
}

void unwind_onward(const struct view *view, const struct frame *frame, struct stack *stack)
{
	struct walker w = { view, view->snapshot->host.arch, &view->space->memory,
			    .scan_budget = SCAN_BUDGET };

	walk(&w, *frame, stack);
}

static void add_lone_frame(const struct view *view, u64 ip, struct stack *stack)
{
	view__name(view, vec__push(&stack->frames, (struct frame){ .ip = ip }));
	stack->end = STACK_OUT_OF_MEMORY;
}

void unwind_thread(const struct view *view, const struct thread *thread, struct stack *stack)
{
	static const struct memory nothing;
	bool is_compat = view->snapshot->process.flags & PROCESS_COMPAT;

	if (registers__has(&thread->regs, view->snapshot->host.arch->ip))
		unwind(view, is_compat ? &nothing : &view->space->memory, &thread->regs, stack);
}

static size_t read_all_but_deep_stack(void *arg, u64 address, void *to, size_t size)
{
	const struct snapshot *snapshot = arg;
	const struct process_context *context = &snapshot->context;

	if (address < context->deep_end)
		size = min(size, context->deep_start - min(address, context->deep_start));
	return memory__read(&snapshot->space.memory, address, to, size);
}

void unwind_delivery(const struct view *view, const struct delivery *delivery, struct stack *stack)
{
	const struct snapshot *snapshot = view->snapshot;
	struct memory shallow = { .fetch = read_all_but_deep_stack, (void *)snapshot };

	if (snapshot->process.flags & PROCESS_COMPAT)
		add_lone_frame(view, delivery->ip, stack);
	else /* An alternate stack may lie among the outer frames. */
		unwind(view,
		       delivery->sp < snapshot->context.deep_start ? &shallow :
								     &view->space->memory,
		       &delivery->regs, stack);
}

void unwind_free(const struct view *view, const struct logged_free *free, struct stack *stack)
{
	struct registers regs = free->regs;
	struct memory memory = {};

	memory__add(&memory, free->stack.address, cursor__of(free->stack.bytes, free->stack.size));
	/* The rule for the frame is that of its call, which ends just before the return address. */
	regs.value[view->snapshot->host.arch->ip]--;
	unwind(view, &memory, &regs, stack);
	memory__exit(&memory);
	if (!stack->frames.nr)
		return;
	stack->frames.at->ip++;
	stack->frames.at->after_call = true;
	view__name(view, stack->frames.at);
}

void unwind_change(const struct view *view, const struct map_change *change, struct stack *stack)
{
	struct view then = *view;
	struct memory memory = {};

	then.tai = change->tai;
	if (!change__has_stack(change)) {
		add_lone_frame(&then, change->ip, stack);
		return;
	}
	memory__add(&memory, change->stack.address,
		    cursor__of(change->stack.bytes, change->stack.size));
	unwind(&then, &memory, &change->regs, stack);
	memory__exit(&memory);
}

/* A function that has just returned has left what it restored in its frame. */
static bool has_restored(const struct walker *w, const struct registers *saved,
			 const struct registers *now)
{
	for (int reg = 0; reg < w->arch->nr_regs; reg++) {
		if (((w->arch->preserved & saved->known & now->known) >> reg & 1) &&
		    saved->value[reg] != now->value[reg])
			return false;
	}
	return saved->value[w->arch->sp] == now->value[w->arch->sp];
}

/* Whether a frame with these three, by its own table, would leave the registers of @now. */
static bool leads_to(const struct walker *w, u64 ip, u64 sp, u64 fp, const struct registers *now,
		     struct frame *frame)
{
	struct registers regs = {}, caller;

	registers__set(&regs, w->arch->ip, ip);
	registers__set(&regs, w->arch->sp, sp);
	if (fp)
		registers__set(&regs, w->arch->fp, fp);
	*frame = frame_of(w->arch, &regs, FOUND_BY_DEAD_FRAME);
	view__name(w->view, frame);
	return step_by_table(w, frame, &caller) == CFI_STEPPED && has_restored(w, &caller, now);
}

bool unwind__find_returner(const struct view *view, const struct registers *regs,
			   struct frame *frame)
{
	struct walker w = { view, view->snapshot->host.arch, &view->space->memory };
	u64 sp = regs->value[w.arch->sp];

	for (u64 slot = sp - 2 * WORD_SIZE; sp - slot < DEAD_FRAME_SEARCH; slot -= WORD_SIZE) {
		u64 record = slot - WORD_SIZE, ip, fp = 0;

		if (!memory__read_word(&view->space->memory, slot, &ip))
			return false;
		ip = host__unsigned(&view->snapshot->host, ip);
		/* If it used a frame pointer, its callee saved that just here. */
		memory__read_word(&view->space->memory, record, &fp);
		if (view__follows_call(view, ip) &&
		    leads_to(&w, ip, sp_above_record(&w, record, fp),
			     fp == sp - 2 * WORD_SIZE ? fp : 0, regs, frame))
			return true;
	}
	return false;
}
