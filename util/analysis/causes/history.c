// SPDX-License-Identifier: GPL-2.0-only
/* Somebody took the memory, or the right to use it, away. */
#include <signal.h>

#include "analysis/causes/phrases.h"
#include "analysis/fault/history.h"
#include "base/text.h"
#include "code/unwind.h"
#include "model/terms.h"
#include "runtimes/frames.h"
#include "runtimes/glibc-abi.h"

static bool is_hole(const struct facts *f)
{
	return f->signal->signo == SIGSEGV && f->signal->code == SEGV_MAPERR;
}

static bool is_by_loader(const struct facts *f, const struct map_change *change)
{
	const struct module *caller = modules__find(&f->space->modules, change->ip, change->tai);
	const char *name = caller ? path__base(caller->path) : "";

	/* musl's loader is also its libc. */
	return (starts_with(name, "ld-") || starts_with(name, "ld.so")) && !module__is_libc(caller);
}

static bool adjoins(const struct vma *vma, const struct map_change *change)
{
	return vma && (vma->end == change->start || vma->start == change->end);
}

/* Whether the thread's history can show that nobody used the range before the change. */
static bool was_never_used(const struct facts *f, const struct map_change *change)
{
	bool history_is_whole = f->signal->faults.nr == f->signal->nr_faults &&
				f->snapshot->process.nr_threads == 1 &&
				!(f->thread->flags & THREAD_OLD) &&
				!(f->snapshot->process.flags & PROCESS_IS_FORK);

	return !history__touched(f, change->start, change->end, change->tai) &&
	       history__prior_use(f, change) == USE_UNKNOWN &&
	       (history_is_whole || !(change->flags & CHANGE_WAS_WRITTEN));
}

/* Pages that were fenced off before any use, next to those that the access ran out of. */
static bool makes_guard(const struct facts *f, const struct map_change *change)
{
	return !change->prot && change->call != CALL_BRK && change->call != CALL_MREMAP &&
	       adjoins(history__edge(f, change->tai).vma, change) && was_never_used(f, change);
}

static bool is_by_free(const struct facts *f, const struct map_change *change)
{
	struct stack stack = {};
	bool found = false;

	unwind_change(&f->view, change, &stack);
	for (size_t i = 1; i < min(stack.frames.nr, 3UL); i++)
		found |= frame__is(&stack.frames.at[i], "free") ||
			 frame__is(&stack.frames.at[i], "cfree");
	vec__exit(&stack.frames);
	return found;
}

/* Not even free() uses the first word of a mapped block, but running off its neighbour does. */
static bool is_in_freed_header(const struct facts *f, const struct map_change *change)
{
	return f->address - change->start < WORD_SIZE && f->below &&
	       f->below->end == change->start && is_by_free(f, change);
}

/* Whether the change took away part of the very block that is still there as @vma. */
static bool cut_short(const struct facts *f, const struct map_change *change, const struct vma *vma)
{
	if (!adjoins(vma, change))
		return false;
	if (change->call == CALL_MREMAP)
		return !(change->flags & CHANGE_MAYBE);
	return history__swept_across(f, vma->end == change->start ? vma->end : vma->start,
				     change->tai) &&
	       change->call == CALL_MUNMAP && !is_by_free(f, change);
}

/* The heap's top may be trimmed from under the end of a freed block, and leave its start. */
static bool may_have_trimmed_block(const struct facts *f, const struct map_change *change)
{
	return change->call == CALL_BRK && vma__allows(f->indexing.vma, MAPPING_HEAP) &&
	       !history__edge(f, change->tai).vma && history__prior_use(f, change) != USE_UNKNOWN;
}

/* That the address lies in the range is not enough, if the pointer belongs somewhere else. */
static enum objection object_to_unmap(const struct facts *f, const struct map_change *change)
{
	const struct indexing *indexing = &f->indexing;
	struct edge edge = history__edge(f, change->tai);

	if (cut_short(f, change, indexing->vma ?: edge.vma) || may_have_trimmed_block(f, change))
		return OBJECTION_NONE;
	if (indexing->vma && indexing->offset && !change__covers(change, indexing->pointer))
		return OBJECTION_BASE_IS_LIVE;
	if (edge.sign == EDGE_SHOWN && !change__covers(change, edge.vma->start) &&
	    !change__covers(change, edge.vma->end - 1))
		return OBJECTION_RAN_IN;
	return is_in_freed_header(f, change) ? OBJECTION_RAN_IN : OBJECTION_NONE;
}

/* Protecting part of a block is common, so a pointer to the rest of it is no objection. */
static enum objection object_to_protection(const struct facts *f, const struct map_change *change)
{
	const struct indexing *indexing = &f->indexing;
	bool same_block = indexing->offset >= 0 && adjoins(indexing->vma, change);

	if (indexing->vma && indexing->offset && !same_block &&
	    !change__covers(change, indexing->pointer))
		return OBJECTION_BASE_IS_LIVE;
	if (!change->prot && history__edge(f, change->tai).sign == EDGE_SHOWN &&
	    history__prior_use(f, change) == USE_UNKNOWN)
		return OBJECTION_RAN_IN;
	return OBJECTION_NONE;
}

static enum support blame(const struct facts *f, const struct map_change *change,
			  enum objection objection, struct finding *finding)
{
	finding->culprit = culprit__of_change(change);
	finding->history.use = history__prior_use(f, change);
	finding->history.objection = objection;
	return objection ? SUPPORT_OUTWEIGHED : SUPPORT_SHOWN;
}

static bool unloads_module(const struct facts *f, const struct map_change *change)
{
	return f->module && f->module->info.removed == change->tai;
}

/* The thread has written to what was mapped there since, or that has been changed in its turn. */
static bool knows_of_newer_mapping(const struct facts *f, const struct map_change *change)
{
	vec__for_each(fault, &f->signal->faults) {
		if (fault->tai > change->tai && fault->kind.access == MAPPING_WRITE &&
		    change__covers(change, fault->address) &&
		    fault != delivery__own_fault(f->signal))
			return true;
	}
	vec__for_each(later, &f->snapshot->changes) {
		if (later > change && history__bears_on(f, later, f->address) &&
		    prot__permits(later->old_prot, f->access))
			return true;
	}
	return false;
}

static bool grew_in_place(const struct facts *f, const struct map_change *change)
{
	return (change->flags & CHANGE_MAYBE) && f->vma && f->vma->start <= change->start &&
	       f->vma->end > change->end;
}

/* As allocators give memory back, while keeping its addresses. */
static bool decommits(const struct facts *f, const struct map_change *change)
{
	return change->call == CALL_MMAP && !change->prot && (change->flags & CHANGE_WAS_WRITTEN) &&
	       prot__permits(change->old_prot, f->access);
}

static bool is_by_edge_in_use(const struct facts *f, const struct map_change *change,
			      const struct vma *vma)
{
	return adjoins(vma, change) && prot__permits(vma->flags, f->access) &&
	       !(vma->flags & MAPPING_FILE) &&
	       min(magnitude(f->address - vma->end), magnitude(vma->start - f->address)) <
		       f->page_size &&
	       history__touched(f, vma->start, vma->end, f->signal->tai);
}

/* A walk through pages that were in use before takes no faults, and so leaves no trail. */
static bool may_have_run_in(const struct facts *f, const struct map_change *change)
{
	bool is_as_malloc_gave_it = facts__pointer(f) == change->start + CHUNK_HEADER;

	return !is_as_malloc_gave_it && change->call == CALL_MUNMAP &&
	       ((is_by_edge_in_use(f, change, f->below) && !cut_short(f, change, f->below)) ||
		(is_by_edge_in_use(f, change, f->above) && !cut_short(f, change, f->above)));
}

/* Only mremap names its block. Two neighbours that are filled in turn look like one. */
static bool is_inferred_to_be_one_block(const struct facts *f, const struct map_change *change)
{
	return may_have_trimmed_block(f, change) ||
	       (change->call == CALL_MUNMAP &&
		cut_short(f, change, f->indexing.vma ?: history__edge(f, change->tai).vma));
}

enum support rule_unloaded(const struct facts *f, struct finding *finding)
{
	const struct map_change *change = f->is_page_fault ? history__last_unmap(f, f->address) :
							     NULL;

	if (!change || !unloads_module(f, change))
		return SUPPORT_NONE;
	return blame(f, change, object_to_unmap(f, change), finding);
}

enum support rule_unmapped(const struct facts *f, struct finding *finding)
{
	const struct map_change *change = f->is_page_fault ? history__last_unmap(f, f->address) :
							     NULL;

	if (!change || unloads_module(f, change) || is_by_loader(f, change) ||
	    makes_guard(f, change))
		return SUPPORT_NONE;
	if (is_hole(f) && !f->guarded) {
		if (change->call == CALL_MMAP)
			return SUPPORT_NONE;
	} else if (!decommits(f, change)) {
		/* Something newer is there, so only an earlier use shows a stale pointer. */
		if (!history__prior_use(f, change) || grew_in_place(f, change) ||
		    knows_of_newer_mapping(f, change))
			return SUPPORT_NONE;
		finding->likely = true;
	}
	finding->history.may_have_run_in = may_have_run_in(f, change);
	finding->likely |= finding->history.may_have_run_in ||
			   is_inferred_to_be_one_block(f, change);
	return blame(f, change, object_to_unmap(f, change), finding);
}

static bool took_access_away(const struct facts *f, const struct map_change *change)
{
	if (change->call == CALL_GUARD)
		return is_hole(f);
	if (change->call == CALL_PKEY_MPROTECT && f->signal->code == SEGV_PKUERR)
		return true;
	if (is_hole(f) || (change->call != CALL_MPROTECT && change->call != CALL_PKEY_MPROTECT))
		return false;
	return !prot__permits(change->prot, f->access) &&
	       (prot__permits(change->old_prot, f->access) || (change->flags & CHANGE_SPANS));
}

enum support rule_protected(const struct facts *f, struct finding *finding)
{
	if (!f->is_page_fault || f->signal->signo != SIGSEGV)
		return SUPPORT_NONE;
	vec__for_each_reverse(change, &f->snapshot->changes) {
		if (!history__bears_on(f, change, f->address))
			continue;
		if (call__unmaps(change->call))
			break;
		if (!took_access_away(f, change))
			continue;
		if (is_by_loader(f, change) || makes_guard(f, change) ||
		    (f->in_relro && change->prot == MAPPING_READ))
			break;
		return blame(f, change, object_to_protection(f, change), finding);
	}
	return SUPPORT_NONE;
}

enum support rule_not_inherited(const struct facts *f, struct finding *finding)
{
	if (!f->is_page_fault || !is_hole(f))
		return SUPPORT_NONE;
	vec__for_each_reverse(change, &f->snapshot->changes) {
		if (!history__bears_on(f, change, f->address))
			continue;
		if (call__unmaps(change->call) || change->call == CALL_DOFORK)
			break;
		if (change->call == CALL_DONTFORK && (change->flags & CHANGE_INHERITED))
			return blame(f, change, object_to_protection(f, change), finding);
	}
	return SUPPORT_NONE;
}

static void add_change(struct wording *w)
{
	const struct map_change *change = w->finding->culprit.change;

	add_evidence(w, "The %s covered 0x%llx..0x%llx.", call__name(change->call), change->start,
		     change->end);
	if (w->finding->history.use == USE_TOUCHED)
		add_evidence(w, "The process had touched that page before.");
	else if (w->finding->history.use == USE_SWEPT)
		add_evidence(w, "This thread had been going through that range before.");
	vec__for_each(span, &w->f->thread->events) {
		if (span->type == EVENT_OFF_CPU &&
		    span->tai - change->tai <= span->off_cpu.duration)
			add_evidence(w, "This thread was %s for %s, during which %s called %s.",
				     span->off_cpu.preempted ? "preempted" : "blocked",
				     duration_text(span->off_cpu.duration).s,
				     actor_text(w->f, change).s, call__name(change->call));
	}
}

void word_unloaded(struct wording *w)
{
	const struct map_change *change = w->finding->culprit.change;
	const struct facts *f = w->f;
	char *symbol __free = describe_symbol(f);

	add_change(w);
	conclude(w, "Unloaded library: %s%s in %s, which %s unloaded %s earlier.", access_text(f).s,
		 symbol, path__base(f->module->path), actor_text(f, change).s,
		 age_text(f, change).s);
}

static const char *deed_of(const struct map_change *change)
{
	if (change->call == CALL_MREMAP)
		return change->flags & CHANGE_MAYBE ? "moved away with mremap" :
						      "cut off with mremap";
	if (change->call == CALL_BRK)
		return "gave back with brk";
	return change->call == CALL_MMAP ? "replaced with MAP_FIXED" : "unmapped";
}

static const char *memory_of(const struct map_change *change)
{
	if (change->call == CALL_BRK)
		return "the heap";
	if (change->flags & CHANGE_SPANS)
		return "memory";
	return change->flags & CHANGE_WAS_FILE ? "a mapped file" : "anonymous memory";
}

void word_unmapped(struct wording *w)
{
	const struct map_change *change = w->finding->culprit.change;
	const struct facts *f = w->f;

	add_change(w);
	if (f->vma)
		add_evidence(w, "A newer mapping (%s) lies there now.", prot_text(f->vma->flags).s);
	if (w->finding->history.may_have_run_in)
		add_evidence(w, "The address is next to a mapping that is in use: "
				"running off that would look the same.");
	conclude(w, "Use after unmap: %s, in %s of %s that %s %s %s earlier.", access_text(f).s,
		 size_text(change->end - change->start).s, memory_of(change),
		 actor_text(f, change).s, deed_of(change), age_text(f, change).s);
}

void word_protected(struct wording *w)
{
	const struct map_change *change = w->finding->culprit.change;
	const struct facts *f = w->f;
	char *symbol __free = describe_symbol(f);
	struct text deed = textf("turned from %s to %s", prot_text(change->old_prot).s,
				 prot_text(change->prot).s);

	if (change->call == CALL_GUARD)
		deed = textf("made a guard region");
	else if (f->signal->trap.fault.reason == FAULT_PROTECTION_KEY)
		deed = textf("gave a protection key that denies it");
	add_change(w);
	conclude(w, "Protection changed: %s%s, which %s %s with %s %s earlier.", access_text(f).s,
		 symbol, actor_text(f, change).s, deed.s, call__name(change->call),
		 age_text(f, change).s);
}

void word_not_inherited(struct wording *w)
{
	add_change(w);
	conclude(
		w,
		"Not inherited: %s, which this child never had, because %s marked it MADV_DONTFORK "
		"before the fork.",
		access_text(w->f).s, actor_text(w->f, w->finding->culprit.change).s);
}
