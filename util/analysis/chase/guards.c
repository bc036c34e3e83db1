// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/guards.h"

#include <signal.h>

#include "analysis/causes/phrases.h"
#include "code/slice/sliced-frame.h"

#define MALLOC_ALIGN 16
#define MAX_UPDATE   8 /* steps from the load of `p->n += 1` to its store */

static struct misuse misuse_at(enum misuse_kind kind, const struct guarded_block *block,
			       u64 address)
{
	return (struct misuse){ block ? kind : MISUSE_NONE, block,
				block ? (s64)(address - block->address) : 0 };
}

static struct misuse find_complaint(const struct chase_evidence *chase)
{
	u64 address = chase->roots.complaint_address;
	const struct guarded_block *block = chase_evidence__block_at(chase, address);

	if (chase->roots.complaint == COMPLAINT_MARGIN)
		return misuse_at(MISUSE_MARGIN, block, address);
	if (block && block->address == address && (block->flags & GUARDED_FREED))
		return misuse_at(MISUSE_FREED_TWICE, block, address);
	return (struct misuse){};
}

static struct misuse find_unset(const struct facts *f, u64 value)
{
	u64 word = value & ~UNSET_MASK;
	const struct guarded_block *block = chase_evidence__block_at(&f->snapshot->chase, word);

	if ((value & UNSET_MASK) != UNSET_TAG || !block || word - block->address >= block->size ||
	    (word - block->address) % WORD_SIZE)
		return (struct misuse){};
	return misuse_at(MISUSE_UNSET, block, word);
}

static struct misuse find_unset_pointer(const struct facts *f)
{
	const struct optional *loaded = &f->provenance.links->value;
	u64 values[] = { loaded->known ? loaded->value : 0, facts__pointer(f),
			 f->operand ? f->operand->base_value : 0,
			 f->operand ? f->operand->index_value : 0 };
	struct misuse found = {};

	for (size_t i = 0; i < ARRAY_SIZE(values) && !found.kind; i++)
		found = find_unset(f, values[i]);
	return found;
}

/* An index can carry an access over the guard, and into the pages of any other block. */
static const struct guarded_block *find_indexed(const struct facts *f)
{
	u64 values[] = { f->operand->base_value, f->operand->index_value };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		const struct guarded_block *block = chase_evidence__block_at(&f->snapshot->chase,
									     values[i]);

		if (block && values[i] - block->address < block->size)
			return block;
	}
	return NULL;
}

static bool is_update(const struct facts *f)
{
	struct sliced_frame *m __cleanup(sliced_frame__delete) =
		sliced_frame__new(&f->view, f->stack, f->stack->frames.at);
	const struct flow *flow = m ? &m->slice->flow : NULL;
	u32 end = m ? flow->blocks.at[flow->steps.at[m->point].block].end : 0;

	for (u32 at = m ? m->point : 0; at < end && at - m->point < MAX_UPDATE; at++) {
		struct optional address;
		struct sum sum;

		if (flow__effect(flow, at)->kind == EFFECT_CALL)
			break;
		if (flow__effect(flow, at)->kind != EFFECT_STORE)
			continue;
		sum = slice__sum(m->slice, at);
		address = sliced_frame__evaluate(m, &sum, ROOT_BLOCK);
		if (address.known && address.value == f->address)
			return true;
	}
	return false;
}

/*
 * A program may count on malloc()'s alignment as it aligns a pointer further, or as it reads whole
 * words up to the one that has the last byte. A lead to one size comes of a write that was seen.
 */
static bool may_come_of_alignment(const struct facts *f, const struct misuse *found)
{
	const struct guarded_block *block = found->block;
	u64 start = f->operand ? f->operand->address - block->address : block->size;

	if (block->address % MALLOC_ALIGN == 0 || found->offset - block->size >= MALLOC_ALIGN)
		return false;
	if (found->writes)
		return f->snapshot->chase.roots.flags & GUARDS_ALL_SIZES;
	return start < block->size && f->operand->size && f->operand->size <= MALLOC_ALIGN &&
	       start % f->operand->size == 0;
}

static struct misuse find_access(const struct facts *f)
{
	const struct chase_evidence *chase = &f->snapshot->chase;
	const struct guarded_block *hit = chase_evidence__block_at(chase, f->address);
	const struct guarded_block *block = (f->operand ? find_indexed(f) : NULL) ?: hit;
	struct misuse found = misuse_at(MISUSE_BOUNDS, block, f->address);
	bool is_inside = block && (u64)found.offset < block->size;

	if (!block)
		return found;
	found.writes = f->access == MAPPING_WRITE || is_update(f);
	if (block->flags & GUARDED_FREED) {
		/* Far from the block, only a stray access finds its page. */
		bool is_near = found.offset + WIDEST_VECTOR < block->size + 2 * WIDEST_VECTOR;

		found.kind = is_near ? MISUSE_FREED : MISUSE_NONE;
		found.offset = is_inside ? found.offset : 0;
	} else if (is_inside) {
		found.kind = MISUSE_NONE;
	} else {
		found.is_doubtful = may_come_of_alignment(f, &found);
	}
	return found;
}

struct misuse misuse__find(const struct facts *f)
{
	const struct chase_roots *roots = &f->snapshot->chase.roots;

	if (!(roots->flags & GUARDS_ON))
		return (struct misuse){};
	if (roots->complaint && f->signal->signo == SIGABRT)
		return find_complaint(&f->snapshot->chase);
	if (!f->has_address)
		return (struct misuse){};
	if (f->address < roots->pool_start || f->address >= roots->pool_end)
		return find_unset_pointer(f);
	/* glibc's free() meets a guarded block only if a library has bypassed the preload. */
	if (f->heap.call.function && f->heap.call.function->takes_block)
		return (struct misuse){};
	return f->is_page_fault && f->access != MAPPING_EXEC ? find_access(f) : (struct misuse){};
}

enum support rule_guard_overflow(const struct facts *f, struct finding *finding)
{
	struct misuse found = misuse__find(f);

	finding->likely = found.is_doubtful;
	return found.kind == MISUSE_BOUNDS || found.kind == MISUSE_MARGIN ? SUPPORT_DECISIVE :
									    SUPPORT_NONE;
}

enum support rule_guard_freed(const struct facts *f, struct finding *finding __maybe_unused)
{
	enum misuse_kind kind = misuse__find(f).kind;

	return kind == MISUSE_FREED || kind == MISUSE_FREED_TWICE ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

enum support rule_guard_unset(const struct facts *f, struct finding *finding __maybe_unused)
{
	return misuse__find(f).kind == MISUSE_UNSET ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

/* What a rule has found, so there is a block. */
static struct misuse misuse_of(const struct wording *w)
{
	static const struct guarded_block none;
	struct misuse found = misuse__find(w->f);

	found.block = found.block ?: &none;
	return found;
}

static struct text size_of_block(const struct guarded_block *block)
{
	return count_text(block->size, "byte", "bytes");
}

static void add_block(struct wording *w, const struct guarded_block *block)
{
	add_evidence(w, "The block is at 0x%llx, between guard pages.", block->address);
	if (block->flags & GUARDED_REUSED)
		add_evidence(w,
			     "The guards had been through all their addresses, so a pointer that "
			     "has been stale for very long may be to an earlier block.");
}

void word_guard_overflow(struct wording *w)
{
	struct misuse found = misuse_of(w);
	const char *what = found.offset < 0 ? "underflow" : "overflow";
	u64 distance = found.offset < 0 ? -(u64)found.offset : found.offset - found.block->size;
	struct text where = textf("%s %s", count_text(distance, "byte", "bytes").s,
				  found.offset < 0 ? "before the start" : "past the end");

	if (!distance)
		where = textf("just past the end");
	if (found.kind == MISUSE_MARGIN)
		conclude(w,
			 "Heap %s: a block of %s has been written %s. That was noticed only here, "
			 "afterwards.",
			 what, size_of_block(found.block).s, where.s);
	else
		conclude(w, "Heap %s: a %s %s of a block of %s.", what,
			 found.writes ? "write" : "read", where.s, size_of_block(found.block).s);
	add_block(w, found.block);
}

void word_guard_freed(struct wording *w)
{
	struct misuse found = misuse_of(w);
	const struct guarded_block *block = found.block;
	const char *end = block->flags & GUARDED_BY_REALLOC ? "moved by realloc" : "freed";
	struct text age =
		duration_text(w->f->signal->tai - min(block->freed.tai, w->f->signal->tai));
	struct text by = block->freed.ns_tid == w->f->thread->ns_tid ?
				 textf("%s", "") :
				 textf(", in thread %u", block->freed.ns_tid);

	if (found.kind == MISUSE_FREED_TWICE)
		conclude(w, "Double free: the block of %s had been %s %s earlier%s.",
			 size_of_block(block).s, end, age.s, by.s);
	else
		conclude(w,
			 "Use after free: a %s at offset %lld of a block of %s, which was %s %s "
			 "earlier%s.",
			 found.writes ? "write" : "read", found.offset, size_of_block(block).s, end,
			 age.s, by.s);
	add_block(w, block);
}

void word_guard_unset(struct wording *w)
{
	struct misuse found = misuse_of(w);
	const char *name = w->f->provenance.links->expression;

	conclude(w,
		 "Unset value: %s is the word at offset %lld of a block of %s, which nothing had "
		 "written since it was allocated.",
		 name ?: "the pointer", found.offset, size_of_block(found.block).s);
	add_evidence(w, "Guards fill each word of a new block with a bad pointer that says which "
			"word it is.");
}
