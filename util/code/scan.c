// SPDX-License-Identifier: GPL-2.0-only
#include "code/scan.h"

/* How far a frame that cannot be measured is searched. */
#define SCAN_REACH (4 * KiB)

struct scanner {
	const struct code_walk *walk;
	const struct view *view;
	const struct arch *arch;
	const struct memory *memory;
};

/* What the code says of a word on the stack. */
enum standing { REFUTED, POSSIBLE, BORNE_OUT };

/* Where the call before @address went, if the instruction says; else 0. */
static u64 target_of_call_before(const struct scanner *s, u64 address)
{
	u8 before[MAX_CALL_LENGTH];
	struct stack_effect effect;

	if (view__read_code(s->view, address - sizeof(before), before, sizeof(before)) !=
	    sizeof(before))
		return 0;
	for (size_t length = 1; length <= sizeof(before); length++) {
		if (s->arch->decode_stack_effect(&effect, before + sizeof(before) - length, length,
						 address - length) &&
		    effect.length == length && effect.flow == FLOW_CALL && effect.target &&
		    view__is_code(s->view, effect.target))
			return effect.target;
	}
	return 0;
}

static bool read_return(const struct scanner *s, u64 slot, u64 *address)
{
	const struct registers *regs = &s->walk->frame->regs;
	bool is_known = slot ? memory__read_word(s->memory, slot, address) :
			       registers__has(regs, s->arch->link);

	if (is_known)
		*address = host__unsigned(&s->view->snapshot->host,
					  slot ? *address : regs->value[s->arch->link]);
	return is_known;
}

/* If the word at @slot is borne out as the frame's return address, that gives the @shape. */
static enum standing examine(const struct scanner *s, u64 slot, struct frame_shape *shape)
{
	u64 address, target;

	if (!read_return(s, slot, &address) || !view__is_code(s->view, address - 1))
		return REFUTED;
	if (view__is_sigreturn(s->view, address))
		return POSSIBLE;
	if (!view__follows_call(s->view, address))
		return REFUTED;
	target = target_of_call_before(s, address);
	if (!target)
		return POSSIBLE;
	switch (code_walk__from_entry(s->walk, target, shape)) {
	case WALK_MEASURED:
		return shape->return_slot == slot ? BORNE_OUT : REFUTED;
	case WALK_NEVER_ARRIVES:
		return REFUTED;
	default:
		return POSSIBLE;
	}
}

/* A function that has called another has moved the stack pointer, to keep it aligned. */
static bool is_in_frame(const struct scanner *s, u64 slot)
{
	return slot >= s->walk->frame->sp + s->walk->frame->after_call;
}

static bool holds_up(const struct scanner *s, const struct frame_shape *shape)
{
	struct frame_shape unused;

	if (!shape->return_slot)
		return s->arch->link != NO_REG && !(shape->changed >> s->arch->link & 1) &&
		       examine(s, 0, &unused);
	return is_in_frame(s, shape->return_slot) && examine(s, shape->return_slot, &unused);
}

/* A name from a debug file is not used: the stack must be the same for every reader. */
static bool measure(const struct scanner *s, struct frame_shape *shape)
{
	const struct frame *frame = s->walk->frame;

	if (frame->own_name &&
	    code_walk__from_entry(s->walk, frame->ip - frame->function_offset, shape) ==
		    WALK_MEASURED &&
	    holds_up(s, shape))
		return true;
	return code_walk__to_return(s->walk, shape) == WALK_MEASURED && holds_up(s, shape);
}

/* Only where calls push it does a return address tell where the caller's frame is. */
static bool is_aligned_for_call(const struct scanner *s, u64 slot)
{
	return s->arch->call_push && (slot + s->arch->call_push) % s->arch->stack_alignment == 0;
}

static enum scan_result search(const struct scanner *s, struct frame_shape *shape)
{
	u64 sp = s->walk->frame->sp, guess = 0, word;

	for (u64 slot = sp; slot - sp < SCAN_REACH && memory__read_word(s->memory, slot, &word);
	     slot += WORD_SIZE) {
		enum standing standing = examine(s, slot, shape);

		if (standing == BORNE_OUT)
			return SCAN_MEASURED;
		if (standing == POSSIBLE && !guess && is_aligned_for_call(s, slot))
			guess = slot;
	}
	*shape = (struct frame_shape){ guess, guess + WORD_SIZE, .changed = ~0ULL };
	return guess ? SCAN_GUESSED : SCAN_FOUND_NOTHING;
}

static void restore(const struct scanner *s, const struct frame_shape *shape,
		    struct registers *caller)
{
	const struct registers *own = &s->walk->frame->regs;
	u64 value = 0;

	*caller = (struct registers){};
	for (int reg = 0; reg < s->arch->nr_regs; reg++) {
		if (!(s->arch->preserved >> reg & 1))
			continue;
		if (shape->slots[reg] && memory__read_word(s->memory, shape->slots[reg], &value))
			registers__set(caller, reg, value);
		else if (!(shape->changed >> reg & 1) && registers__has(own, reg))
			registers__set(caller, reg, own->value[reg]);
	}
	read_return(s, shape->return_slot, &value);
	registers__set(caller, s->arch->ip, value);
	registers__set(caller, s->arch->sp, shape->caller_sp);
}

enum scan_result scan_for_caller(const struct code_walk *walk, const struct memory *memory,
				 struct registers *caller)
{
	struct scanner s = { walk, walk->view, walk->view->snapshot->host.arch, memory };
	struct frame_shape shape;
	enum scan_result result = measure(&s, &shape) ? SCAN_MEASURED : search(&s, &shape);

	if (result != SCAN_FOUND_NOTHING)
		restore(&s, &shape, caller);
	return result;
}
