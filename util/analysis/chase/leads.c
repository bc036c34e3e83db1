// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/leads.h"

#include <stdio.h>

#include "analysis/chase/guards.h"
#include "base/text.h"
#include "code/slice/sliced-frame.h"
#include "code/slice/slots.h"
#include "runtimes/frames.h"
#include "runtimes/glibc-chunks.h"

#define STACK_SEARCH   (2 * KiB) /* on either side of the stack pointer */
#define CANARY_STORE   8 /* steps after its load, at most */
#define CLASS_WIDTH    16 /* glibc gives requests that differ by less the same block */
#define SMALLEST_CLASS 24
#define LEAST_MAPPED   (128 * KiB) /* such a block may have been rounded up to pages */

static bool has_message(const struct facts *f, const char *part)
{
	return f->abort_message && strstr(f->abort_message, part);
}

/* The function's first load by the thread pointer is of the canary. */
static u64 find_canary(const struct facts *f)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		sliced_frame__new(&f->view, f->stack, stack__place(f->stack));
	const struct flow *flow = m ? &m->slice->flow : NULL;
	u32 load = NO_POINT;

	for (u32 at = 0; flow && at < flow->steps.nr; at++) {
		const struct effect *effect = flow__effect(flow, at);

		if (effect->kind == EFFECT_LOAD && effect->is_thread_local && load == NO_POINT)
			load = at;
		if (load != NO_POINT && at - load <= CANARY_STORE && effect->kind == EFFECT_STORE &&
		    effect->from == flow__effect(flow, load)->to) {
			struct sum slot = slice__sum(m->slice, at);
			struct optional address = sliced_frame__evaluate(m, &slot, ROOT_BLOCK);

			return address.known ? address.value : 0;
		}
	}
	return 0;
}

/* The word nearest to the stack pointer that holds @value, as one that was just popped does. */
static u64 find_on_stack(const struct facts *f, u64 value, bool below_first)
{
	for (u64 distance = 0; distance < STACK_SEARCH; distance += WORD_SIZE) {
		u64 above = f->sp + distance, below = f->sp - WORD_SIZE - distance;
		u64 places[] = { below_first ? below : above, below_first ? above : below }, word;

		for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
			if (memory__read_word(f->memory, places[i], &word) && word == value)
				return places[i];
		}
	}
	return 0;
}

struct damaged_word damaged_word__find(const struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	const struct link *link = f->provenance.links;
	enum cause_id cause = analysis->diagnosis.symptom.id;
	u64 pointer = link->value.known ? link->value.value : facts__pointer(f);

	if (f->heap.damage.word)
		return (struct damaged_word){ f->heap.damage.word, WORD_OF_ALLOCATOR };
	if (has_message(f, "stack smashing"))
		return (struct damaged_word){ find_canary(f), WORD_OF_FRAME };
	if (cause == CAUSE_smashed_return)
		return (struct damaged_word){ find_on_stack(f, f->address, f->address == f->ip),
					      f->arch->call_push ? WORD_OF_FRAME :
								   WORD_OF_PROGRAM };
	if (!f->is_trap || cause == CAUSE_stack_overflow)
		return (struct damaged_word){};
	if (link->kind == LINK_LOADED && link->address.known &&
	    vma__allows(space__vma_at(f->space, link->address.value), MAPPING_WRITE))
		return (struct damaged_word){ link->address.value };
	if (f->has_address && pointer && !space__vma_at(f->space, pointer))
		return (struct damaged_word){ find_on_stack(f, pointer, false) };
	return (struct damaged_word){};
}

static bool count_from_module(struct lead *lead, const struct facts *f)
{
	struct placed_image placed;
	const struct module *module = storage__module_at(&f->view, lead->address, &placed);
	const char *name;

	if (!module)
		return false;
	name = module->info.flags & MODULE_EXE ? "exe" : path__base(module->path);
	if (!lead__can_name(name))
		return false;
	snprintf(lead->base, sizeof(lead->base), "%s", name);
	lead->offset -= placed.bias + facts__page_of(f, image__layout(placed.image)->start);
	return true;
}

/* From a place that moves with the word when addresses are random, if there is one. */
static struct lead lead_to_word(const struct facts *f, u64 address)
{
	const struct chase_roots *roots = &f->snapshot->chase.roots;
	const struct vma *vma = space__vma_at(f->space, address);
	struct lead lead = { address ? LEAD_WATCH : LEAD_NONE, .offset = address & -WORD_SIZE,
			     .address = address & -WORD_SIZE };

	if (count_from_module(&lead, f))
		return lead;
	if (vma__allows(vma, MAPPING_HEAP)) {
		strcpy(lead.base, "heap");
		lead.offset -= roots->heap_start ?: vma->start;
	} else if (vma__allows(vma, MAPPING_STACK) && roots->stack_start) {
		strcpy(lead.base, "stack");
		lead.offset -= roots->stack_start;
	}
	return lead;
}

/* The requests for which glibc gives a block with so many @usable bytes; or if that is 0, all. */
static struct lead lead_to_class(const struct facts *f, enum lead_kind kind, u64 usable)
{
	u64 width = usable >= LEAST_MAPPED ? f->page_size + CLASS_WIDTH : CLASS_WIDTH;

	if (!usable)
		return lead__of_all(kind);
	return (struct lead){ kind, usable > max(width, SMALLEST_CLASS) ? usable - width + 1 : 1,
			      usable };
}

static void add(struct lead plan[MAX_LEADS], struct lead lead)
{
	struct lead_text text = lead__text(&lead);

	for (struct lead *at = plan; lead.kind && at < plan + MAX_LEADS; at++) {
		if (!at->kind)
			*at = lead;
		if (!strcmp(lead__text(at).s, text.s))
			return;
	}
}

/* Guards have found the block, and a run with just that size guarded tightly finds the line. */
static bool follow_guards(struct lead plan[MAX_LEADS], const struct facts *f)
{
	struct misuse found = misuse__find(f);
	struct lead lead = { found.offset < 0 ? LEAD_FRONT : LEAD_GUARD };

	if (found.kind != MISUSE_MARGIN && !found.is_doubtful)
		return false;
	lead.least = lead.most = found.block->size;
	if (lead.kind == LEAD_GUARD && !found.is_doubtful && lead.most % CLASS_WIDTH)
		lead.align = lead.most & -lead.most;
	add(plan, lead);
	return true;
}

static bool follow_damage(struct lead plan[MAX_LEADS], const struct facts *f)
{
	const struct damage *damage = &f->heap.damage;
	struct lead lead = lead_to_class(f, LEAD_GUARD, damage->block.size);

	if (!damage->kind)
		return false;
	if (damage->kind == DAMAGE_UNDERFLOW)
		lead.kind = LEAD_FRONT;
	/* Behind a block that is aligned to 16, a guard leaves room for a write of one header. */
	if (damage->kind == DAMAGE_OVERFLOW && damage->block.size && damage->size &&
	    damage->address + damage->size <= damage->word + WORD_SIZE)
		lead.align = WORD_SIZE;
	add(plan, lead);
	if (damage->size_before)
		add(plan, lead_to_class(f, LEAD_GUARD, damage->size_before));
	return true;
}

static u64 size_of_freed(const struct facts *f)
{
	const struct heap_facts *heap = &f->heap;
	const struct logged_free *free = heap->freeing ?: heap->recycled;

	if (heap->given.block.size)
		return heap->given.block.size;
	if (heap->read.block.state)
		return heap->read.block.size;
	return free && heap->glibc.is_in_use ? glibc_heap__usable_size(free->check_word) : 0;
}

static bool is_outside_heap(const struct given_pointer *given)
{
	return given->kind && given->kind < GIVEN_INSIDE;
}

static bool is_of_kind(const struct analysis *analysis, const char *const *kinds)
{
	return is_any_of(cause__kind(analysis->diagnosis.cause.id), kinds);
}

bool leads__find(struct lead plan[MAX_LEADS], const struct analysis *analysis)
{
	const struct facts *f = &analysis->facts;
	struct damaged_word word = damaged_word__find(analysis);
	const struct vma *vma = space__vma_at(f->space, word.address);
	struct lead watch = lead_to_word(f, word.address);
	bool is_on_stack = vma && vma == f->own_stack;
	bool is_in_heap = vma && !is_on_stack && (!*watch.base || !strcmp(watch.base, "heap"));
	bool may_be_race = is_of_kind(analysis, LIST("null_deref", "null_call")) && vma &&
			   !is_on_stack && f->snapshot->process.nr_threads > 1;
	bool is_of_heap = (f->heap.call.has_failed && !is_outside_heap(&f->heap.given)) ||
			  is_of_kind(analysis, LIST("use_after_free", "heap_corruption"));
	bool is_damaged = follow_guards(plan, f) || follow_damage(plan, f);

	if (is_damaged)
		add(plan, lead__of_all(LEAD_GUARD));
	else if (is_of_heap)
		add(plan, lead_to_class(f, LEAD_GUARD, size_of_freed(f)));
	else if (is_in_heap && !may_be_race)
		add(plan, lead_to_class(f, LEAD_GUARD,
					glibc_heap__block_at(&f->heap.glibc, word.address).size));
	/* Guards move the heap, so its addresses hold for no other run. */
	if (!is_in_heap || !(f->snapshot->chase.roots.flags & GUARDS_ON))
		add(plan, watch);
	add(plan, lead__of_all(LEAD_GUARD));
	return is_damaged || is_of_heap || may_be_race || (vma && word.role == WORD_OF_FRAME) ||
	       is_of_kind(analysis, LIST("buffer_overflow")) ||
	       (vma && is_of_kind(analysis,
				  LIST("wild_pointer", "noncanonical_pointer", "integer_as_pointer",
				       "exec_nonexec", "smashed_return", "use_after_return")));
}
