// SPDX-License-Identifier: GPL-2.0-only
/* The heap explains the bad value. */
#include <signal.h>

#include "analysis/causes/finding.h"
#include "analysis/causes/heap.h"

/* Otherwise the block was read after its free, but something else may have made the value bad. */
static bool explains_the_value(const struct facts *f, const struct freed_read *read)
{
	return read->link && !f->indexing.vma &&
	       (read->link == f->provenance.links || read->is_allocators_word);
}

enum support rule_freed(const struct facts *f, struct finding *finding)
{
	const struct freed_read *read = &f->heap.read;

	if (!read->block.state)
		return SUPPORT_NONE;
	finding->likely = !block_state__is_exact(read->block.state) || !explains_the_value(f, read);
	if (read->free)
		finding->culprit = culprit__of_free(f, read->free);
	return SUPPORT_SHOWN;
}

enum support rule_heap_corruption(const struct facts *f, struct finding *finding)
{
	const struct allocator_call *call = &f->heap.call;

	if (!call->function || f->signal->signo != SIGSEGV || !f->has_address)
		return SUPPORT_NONE;
	/* In its own code it may just have been given a bad pointer. */
	if (!call->is_deep && call->function->takes_block &&
	    !glibc_heap__is_start_of_heap(f->address))
		return SUPPORT_NONE;
	if (!call->is_deep && !strcmp(call->function->name, "posix_memalign"))
		return SUPPORT_NONE;
	finding->likely = call->function->takes_block && f->heap.damage.kind <= DAMAGE_UNPLACED;
	if (f->heap.damage.free)
		finding->culprit = culprit__of_free(f, f->heap.damage.free);
	return SUPPORT_SHOWN;
}

static struct text freer_text(const struct facts *f, const struct culprit *culprit)
{
	if (culprit->pid != f->snapshot->process.pid)
		return textf("its parent, before the fork,");
	if (culprit->ns_tid == f->thread->ns_tid)
		return textf("this same thread");
	if (culprit->comm)
		return textf("thread %s[%u]", culprit->comm, culprit->tid);
	return textf("thread %u", culprit->tid ?: culprit->ns_tid);
}

/* "thread reaper[12] freed 1.2 ms earlier". */
static struct text freed_text(const struct facts *f, const struct logged_free *free)
{
	struct culprit culprit = culprit__of_free(f, free);

	return textf("%s %s %s earlier", freer_text(f, &culprit).s,
		     free->flags & FREE_BY_REALLOC ? "gave up to realloc" : "freed",
		     duration_text(f->signal->tai - min(free->tai, f->signal->tai)).s);
}

/* For the caller to free. */
static char *place_of(const struct facts *f, const struct logged_free *free)
{
	struct frame frame = { .ip = free->regs.value[f->arch->ip], .after_call = true };

	view__name(&f->view, &frame);
	return frame__label(&frame);
}

static void put_block(struct buffer *out, const struct facts *f)
{
	const struct freed_read *read = &f->heap.read;
	bool is_own_size = read->free ||
			   (read->block.state != BLOCK_IN_BIN && read->block.state != BLOCK_IN_TOP);

	if (read->block.size && is_own_size)
		buffer__printf(out, "a block of %s", size_text(read->block.size).s);
	else
		buffer__puts(out, "a block");
	buffer__printf(out, " that %s",
		       read->free ? freed_text(f, read->free).s : "has been freed");
}

static void add_proof(struct wording *w)
{
	static const char *const proofs[] = {
		[BLOCK_IN_CACHE] = "has the key with which glibc marks those in a thread's cache",
		[BLOCK_IN_FAST_BIN] = "is on the list of one of glibc's fast bins",
		[BLOCK_IN_BIN] = "is in one of glibc's bins, by the header of the chunk after it",
		[BLOCK_LOOKS_CACHED] = "looks like one in a thread's cache, whose key was not seen",
		[BLOCK_IN_TOP] = "is the heap's unused top, where a walk off the last block ends",
		[BLOCK_LOGGED] = "has not been handed out again, as far as the log of frees shows",
	};
	const struct freed_read *read = &w->f->heap.read;

	if (!read->block.address) {
		add_evidence(
			w,
			"The pointer is the link of a free list, as several free blocks have it.");
		return;
	}
	add_evidence(w, "The block at 0x%llx %s.", read->block.address, proofs[read->block.state]);
	if (read->is_allocators_word)
		add_evidence(w, "The allocator has put its own data in the word that was read.");
	if (!read->link)
		add_evidence(w, "That block was found by the value in it: the code does not show "
				"the load.");
}

void add_why_no_freer(struct wording *w)
{
	u64 flags = w->f->snapshot->heap.roots.log_flags;

	if (flags & FREE_LOG_KEPT)
		add_evidence(
			w, "Who freed it is not in the log: a later free may have taken its slot.");
	else if (flags)
		add_evidence(w, "Who freed it is not known: the program's allocator is not one "
				"that --heap can log.");
	else
		add_evidence(w, "To learn who freed it, record with --heap.");
}

/* The name of the pointer that the block was reached by, or NULL. */
static const char *stale_pointer(const struct facts *f)
{
	const struct link *link = f->heap.read.link;
	const struct link *base = link ? provenance__base_of(&f->provenance, link) : NULL;

	return base ? base->expression : NULL;
}

void word_freed(struct wording *w)
{
	const struct facts *f = w->f;
	const struct link *link = f->heap.read.link;
	const char *pointer = stale_pointer(f), *read = link ? link->source : NULL;
	struct buffer block __buffer = {};

	put_block(&block, f);
	add_proof(w);
	if (!f->heap.read.free && f->heap.read.block.address)
		add_why_no_freer(w);
	if (pointer && link->field && !strcmp(link->field, "_vptr"))
		conclude(w, "Use after free: %s points to %s, and was used for a virtual call.",
			 pointer, buffer__string(&block));
	else if (pointer && link->field)
		conclude(w, "Use after free: %s points to %s, and its field %s was read.", pointer,
			 buffer__string(&block), link->field);
	else if (pointer)
		conclude(w, "Use after free: %s points to %s, and was read through.", pointer,
			 buffer__string(&block));
	else if (read)
		conclude(w, "Use after free: %s was read from %s.", read, buffer__string(&block));
	else
		conclude(w, "Use after free: the %s came from %s.",
			 f->has_address ? "bad pointer" : "divisor", buffer__string(&block));
}

void word_heap_corruption(struct wording *w)
{
	const struct facts *f = w->f;
	const struct allocator_call *call = &f->heap.call;
	const struct damage *damage = &f->heap.damage;
	struct buffer what __buffer = {};
	const char *advice =
		"this stack is innocent, so look for an earlier overflow or a write after free";

	buffer__printf(&what, "%s failed on its own data", call->function->name);
	if (damage->kind == DAMAGE_UNPLACED) {
		buffer__puts(&what, ", which had been overwritten with ");
		damage__put_bytes(&what, damage);
		add_evidence(w, "Those bytes are at 0x%llx.", damage->address);
	} else if (!damage->kind && *pattern_text(facts__pointer(f)).s) {
		buffer__printf(&what, ", where it found %s", pattern_text(facts__pointer(f)).s);
	}
	add_operand_registers(w);
	if (call->is_reentered)
		advice = "it was called from a signal handler that had interrupted the allocator, "
			 "which is not allowed";
	else if (f->heap.given.kind)
		advice = "it trusted the pointer that it was given";
	else if (damage->kind > DAMAGE_UNPLACED)
		advice = "this stack only met the damage";
	else if (call->function->takes_block)
		advice = "an earlier write did that, unless the pointer that it was given is not a "
			 "block in use";
	conclude(w, "Heap corruption: %s; %s.", buffer__string(&what), advice);
}

static void lengthen(struct wording *w, const char *sentence)
{
	char *summary __free = w->summary;

	conclude(w, "%s %s", summary, sentence);
}

/* Adds to the summary why libc gave up. Returns whether that is known. */
static bool add_reason(struct wording *w)
{
	const struct heap_facts *heap = &w->f->heap;
	struct buffer reason __buffer = {};

	if (heap_facts__is_double_free(heap))
		buffer__printf(&reason, "The block, at 0x%llx, is one that %s.",
			       heap->freeing->address, freed_text(w->f, heap->first_of_two).s);
	else if (!explain_refused_write(w, &reason) && !explain_overrun_array(w, &reason) &&
		 !explain_given_pointer(w, &reason) && !explain_damage(w, &reason))
		return false;
	lengthen(w, buffer__string(&reason));
	return true;
}

static void add_allocator_notes(struct wording *w)
{
	const struct facts *f = w->f;
	const struct heap_facts *heap = &f->heap;
	bool has_reason = add_reason(w);
	char *place __free = NULL;

	if (heap_facts__is_double_free(heap))
		return;
	if (!has_reason && f->abort_message && glibc__reports_damage(f->abort_message) &&
	    !heap->call.is_reentered)
		lengthen(
			w,
			strstr(f->abort_message, "unaligned") ?
				"The first 8 bytes of a freed block had been overwritten before "
				"this call, most often by a write after free." :
				"The heap had been damaged before this call, which only found it.");
	if (f->abort_message && heap->call.is_reentered)
		lengthen(w,
			 "The call is from a signal handler that had interrupted the allocator.");
	if (heap->freeing && *pattern_text(heap->freeing->check_word).s)
		add_evidence(w, "It was given 0x%llx, before which, in place of a size, is %s.",
			     heap->freeing->address, pattern_text(heap->freeing->check_word).s);
	if (heap->first_of_two) {
		place = place_of(f, heap->first_of_two);
		add_evidence(w, "The block at 0x%llx has been freed twice, first in %s.",
			     heap->first_of_two->address, place);
	}
}

/* Nothing shows that it led to this death, but it is a bug, and is often the cause. */
static void add_damage_in_passing(struct wording *w)
{
	struct buffer text __buffer = {};

	buffer__puts(&text, "The heap is damaged, which may be the cause. ");
	if (explain_damage(w, &text))
		lengthen(w, buffer__string(&text));
}

void add_heap_notes(struct wording *w)
{
	const struct facts *f = w->f;
	const struct heap_facts *heap = &f->heap;
	char *place __free = heap->recycled ? place_of(f, heap->recycled) : NULL;

	if ((heap->call.has_failed || heap->freeing || heap->refused.function ||
	     heap->overrun.size) &&
	    (w->finding->id == CAUSE_abort || w->finding->id == CAUSE_heap_corruption))
		add_allocator_notes(w);
	else if (heap->damage.kind)
		add_damage_in_passing(w);
	if (heap->stale_link)
		add_evidence(
			w,
			"The value is a link of glibc's free lists, and lies at 0x%llx, in a block "
			"that has been free: that word may never have been set since malloc.",
			heap->stale_link);
	if (heap->recycled)
		add_evidence(
			w,
			"It was read from a block that %s, in %s, and that has been handed out "
			"again: a pointer from before then would now lead to other data.",
			freed_text(f, heap->recycled).s, place);
}
