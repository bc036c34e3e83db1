// SPDX-License-Identifier: GPL-2.0-only
#include "code/tail-calls.h"

#include "code/activation.h"
#include "code/linkage.h"
#include "runtimes/frames.h"

#define MAX_JUMPS     8 /* in a row */
#define MAX_FUNCTIONS 64 /* in one search */
#define MAX_CODE      (32 * KiB) /* of one function */

/* A place in a module, by the address in its binary. */
struct spot {
	const struct module *module;
	struct placed_image placed;
	u64 address;
};

/* Where some jumps end, in the process. The first is the outermost. */
struct way {
	u64 jumps[MAX_JUMPS];
	size_t nr;
};

struct search {
	const struct view *view;
	const struct arch *arch;
	const struct frame *callee;
	struct way current, first;
	size_t nr_ways, nr_functions;
	size_t shared_start, shared_end; /* how much of the first way every other has */
};

/* The jumps that may leave a function. */
struct exits {
	VEC(struct effect) list;
	bool is_complete;
};

static bool describes_all_tail_calls(Dwarf_Die *function)
{
	return dwarf_hasattr(function, DW_AT_call_all_calls) ||
	       dwarf_hasattr(function, DW_AT_call_all_tail_calls) ||
	       dwarf_hasattr(function, DW_AT_GNU_all_call_sites) ||
	       dwarf_hasattr(function, DW_AT_GNU_all_tail_call_sites);
}

/*
 * Only DWARF tells a jump by a register from a switch. The code decides the rest, since clang
 * leaves jumps through memory and to built-in functions out of its call sites.
 */
static bool may_leave(const struct locals *locals, const struct effect *effect)
{
	Dwarf_Die *function = &locals->scopes.at->die;

	if (effect->kind != EFFECT_JUMP && effect->kind != EFFECT_BRANCH)
		return false;
	if (effect->target)
		return dwarf_haspc(function, effect->target) <= 0;
	vec__for_each(call, &locals->calls) {
		if (call->is_tail && (call->return_address == effect->address + effect->length ||
				      call->address == effect->address))
			return true;
	}
	return effect->in_memory || !describes_all_tail_calls(function);
}

static void scan_range(struct exits *exits, const struct search *s, const struct spot *function,
		       const struct locals *locals, struct code_range range)
{
	size_t size = min(range.end - range.start, MAX_CODE), at = 0;
	u8 *code __free = xzalloc(size + 1);
	struct effect effect;

	size = image__read(function->placed.image, range.start, code, size);
	while (at < size &&
	       s->arch->decode_effect(&effect, code + at, size - at, range.start + at)) {
		at += effect.length;
		if (may_leave(locals, &effect))
			vec__push(&exits->list, effect);
	}
	exits->is_complete &= range.start + at == range.end;
}

/* Returns true if it is the callee. Otherwise lists its exits, as far as they are known. */
static bool study(const struct search *s, const struct spot *function, struct exits *exits)
{
	const struct frame *callee = s->callee;
	bool is_near = function->module == callee->module, is_callee = false;
	const struct locals *locals = NULL;
	Dwarf_Addr base, start, end;
	struct lines *lines;

	if (is_near && callee->function &&
	    function->address == callee->offset - callee->function_offset)
		return true;
	if (module__is_runtime(function->module))
		return false;
	lines = image__enter(function->placed.image);
	if (lines)
		locals = lines__locals(lines, function->address);
	/* The callee may be in a cold part, which has a symbol of its own. */
	if (locals && is_near)
		is_callee = locals == lines__locals(lines, callee->offset - callee->after_call);
	exits->is_complete = locals;
	for (ptrdiff_t next = 0;
	     exits->is_complete && !is_callee &&
	     (next = dwarf_ranges(&locals->scopes.at->die, next, &base, &start, &end)) > 0;)
		scan_range(exits, s, function, locals, (struct code_range){ start, end });
	image__leave(function->placed.image);
	return is_callee;
}

/* Unless the current way @arrives at the callee, it may go on by jumps that are not known. */
static void add_way(struct search *s, bool arrives)
{
	const struct way *a = &s->first, *b = &s->current;
	size_t start = 0, end = 0;

	if (!s->nr_ways++) {
		s->first = s->current;
		s->shared_start = s->shared_end = s->current.nr;
	}
	while (start < min(s->shared_start, b->nr) && a->jumps[start] == b->jumps[start])
		start++;
	while (arrives && end < min(s->shared_end, b->nr) &&
	       a->jumps[a->nr - 1 - end] == b->jumps[b->nr - 1 - end])
		end++;
	s->shared_start = start;
	s->shared_end = end;
}

static bool defines(const struct search *s, const struct module *module, const char *symbol,
		    struct spot *found)
{
	found->module = module;
	return symbols__place(s->view->symbols, module, &found->placed) &&
	       image__find_symbol(found->placed.image, symbol, &found->address);
}

/* The likeliest modules come first, so that the others need seldom be opened. */
static bool find_import(const struct search *s, const struct spot *from, u64 slot,
			struct spot *found)
{
	char *symbol __free = image__imported_symbol(from->placed.image, slot);

	if (!symbol)
		return false;
	if (defines(s, s->callee->module, symbol, found) || defines(s, from->module, symbol, found))
		return true;
	for (int is_runtime = 1; is_runtime >= 0; is_runtime--) {
		vec__for_each(module, &s->view->space->modules.list) {
			if (!module->info.removed && module__is_runtime(module) == is_runtime &&
			    defines(s, module, symbol, found))
				return true;
		}
	}
	return false;
}

static bool is_on(const struct way *way, u64 jump)
{
	for (size_t i = 0; i < way->nr; i++) {
		if (way->jumps[i] == jump)
			return true;
	}
	return false;
}

static void follow(struct search *s, const struct spot *from, struct destination to);

static void visit(struct search *s, const struct spot *function)
{
	const struct module *goal = s->callee->module;
	struct exits exits = {};

	/* The runtimes call a program back, and do not jump into it. */
	if (module__is_runtime(function->module) && goal && !module__is_runtime(goal))
		return;
	if (s->nr_functions++ < MAX_FUNCTIONS && study(s, function, &exits)) {
		add_way(s, true);
	} else if (!exits.is_complete || s->current.nr == MAX_JUMPS) {
		add_way(s, false);
	} else {
		vec__for_each(exit, &exits.list) {
			u64 jump = exit->address + exit->length + function->placed.bias;

			if (is_on(&s->current, jump))
				continue;
			s->current.jumps[s->current.nr++] = jump;
			follow(s, function,
			       image__destination(function->placed.image, s->arch, exit));
			s->current.nr--;
		}
	}
	vec__exit(&exits.list);
}

static void follow(struct search *s, const struct spot *from, struct destination to)
{
	struct spot next = { from->module, from->placed, to.address };

	if (to.address || (to.slot && find_import(s, from, to.slot, &next)))
		visit(s, &next);
	else
		add_way(s, false);
}

/* What is certain of the way from @to, which is in the module of @from, to @callee. */
static struct way find_way(const struct view *view, const struct spot *from, struct destination to,
			   const struct frame *callee)
{
	struct search s = { view, view->snapshot->host.arch, callee };
	struct way way = {};

	follow(&s, from, to);
	for (size_t i = 0; i < s.first.nr; i++) {
		if (i < s.shared_start || s.first.nr - i <= s.shared_end)
			way.jumps[way.nr++] = s.first.jumps[i];
	}
	return way;
}

/* Sets @from to the module that the result is in. */
static struct destination find_called(const struct view *view, const struct stack *stack,
				      const struct frame *caller, struct spot *from)
{
	struct activation a __cleanup(activation__exit) = {};
	struct destination to = {};
	u64 target;

	from->module = caller->module;
	if (symbols__place(view->symbols, from->module, &from->placed))
		to = image__called_before(from->placed.image, view->snapshot->host.arch,
					  caller->offset);
	if (to.address || to.slot || !activation__init(&a, view, stack, caller) ||
	    !activation__indirect_target(&a, &target))
		return to;
	from->module = view__module(view, target);
	if (symbols__place(view->symbols, from->module, &from->placed))
		to.address = target - from->placed.bias;
	return to;
}

static struct way way_between(const struct view *view, const struct stack *stack,
			      const struct frame *caller, struct hashmap *known)
{
	const struct frame *callee = caller - 1;
	struct destination to = {};
	struct spot from;
	struct way way;
	u64 key;

	/* Any other way of finding a caller may have passed over frames. */
	if (caller->after_call &&
	    (caller->found_by == FOUND_BY_CFI ||
	     (caller->found_by == FOUND_BY_RETURN_ADDRESS && !callee->module)))
		to = find_called(view, stack, caller, &from);
	if (!to.address && !to.slot)
		return (struct way){};
	key = hash_mix((to.address ?: to.slot) + from.placed.bias, callee->ip);
	if (!hashmap__get(known, key)) {
		way = find_way(view, &from, to, callee);
		hashmap__put(known, key, xclone(&way, sizeof(way)));
	}
	return *(struct way *)hashmap__get(known, key);
}

void stack__add_tail_calls(struct stack *stack, const struct view *view, struct hashmap *known)
{
	struct stack full = { .end = stack->end };

	vec__for_each(frame, &stack->frames) {
		struct way way = full.frames.nr ? way_between(view, stack, frame, known) :
						  (struct way){};

		while (way.nr) {
			struct frame gone = { way.jumps[--way.nr], frame->sp,
					      .found_by = FOUND_BY_TAIL_CALL, .after_call = true,
					      .is_supplement = true };

			view__name(view, &gone);
			if (!frame__is_runtime(&gone))
				vec__push(&full.frames, gone);
		}
		vec__push(&full.frames, *frame);
	}
	vec__exit(&stack->frames);
	*stack = full;
}
