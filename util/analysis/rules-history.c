// SPDX-License-Identifier: GPL-2.0-only
/* Somebody took the memory, or the right to use it, away. */
#include <signal.h>
#include "analysis/rules.h"

#define MAX_GUARD_PAGES 256
#define SWEEP_FAULTS	8

bool was_touched(const struct facts *f, u64 start, u64 end, u64 before)
{
	vec__for_each(fault, &f->delivery->faults) {
		/* The last is the crash itself. */
		if (fault->address >= start && fault->address < end && fault->tai < before &&
		    !(f->is_page_fault && fault == vec__last(&f->delivery->faults)))
			return true;
	}
	vec__for_each(event, &f->crash->events) {
		if (event->type == EVENT_FAULT && event->arg[0] >= start && event->arg[0] < end &&
		    event->tai < before)
			return true;
	}
	return false;
}

static bool page_was_touched(const struct facts *f, const struct change *change)
{
	return was_touched(f, page_of(f->address), page_of(f->address) + PAGE_BYTES, change->tai);
}

/* The history opens with the thread going up through the range, and already past the page. */
static bool page_was_swept(const struct facts *f, const struct change *change)
{
	const struct fault *first = f->delivery->faults.at;

	if (f->delivery->faults.nr < SWEEP_FAULTS || !first->seq || first->address < f->address)
		return false;
	for (int i = 0; i < SWEEP_FAULTS; i++) {
		if (!change__covers(change, first[i].address) || first[i].tai > change->tai ||
		    page_of(first[i].address) != page_of(first->address) + i * PAGE_BYTES)
			return false;
	}
	return first->seq >= (first->address - f->address) / PAGE_BYTES;
}

static bool is_loader(const char *path)
{
	const char *name = path__base(path);

	return starts_with(name, "ld-") || starts_with(name, "ld.so");
}

static bool is_by_loader(const struct facts *f, const struct change *change)
{
	const struct module *caller = modules__find(&f->space->modules, change->ip, change->tai);

	/* musl's loader is also its libc. */
	return caller && is_loader(caller->path) && !strstr(caller->path, "musl");
}

/* Pages that were fenced off before any use, next to those that the access ran out of. */
static bool makes_guard(const struct facts *f, const struct change *change)
{
	const struct vma *overrun = overrun_mapping(f, change->tai);

	return overrun && !change->prot && change->pages <= MAX_GUARD_PAGES && !change->maybe &&
	       change->call != CALL_BRK &&
	       (overrun->map.end == change->start || overrun->map.start == change__end(change)) &&
	       !was_touched(f, change->start, change__end(change), change->tai);
}

static bool bears_on(const struct facts *f, const struct map_change *entry, u64 address)
{
	return entry->change.tai <= f->signal->tai && change__covers(&entry->change, address);
}

const struct map_change *last_unmap_of(const struct facts *f, u64 address)
{
	vec__for_each_reverse(entry, &f->crash->changes) {
		if (!bears_on(f, entry, address))
			continue;
		/* Whatever came before that, the page was there to be left out of the fork. */
		if (entry->change.call == CALL_DONTFORK)
			return NULL;
		if (call__unmaps(entry->change.call))
			return entry;
	}
	return NULL;
}

void blame(const struct map_change *entry, struct cause *cause)
{
	const struct change *change = &entry->change;

	cause->culprit = (struct culprit){ change->call,   entry->pid,	 change->tid,
					   change->ns_tid, change->comm, change->tai,
					   .change = entry };
}

static struct text actor_text(const struct facts *f, const struct map_change *entry)
{
	if (entry->inherited)
		return textf("its parent %s[%u]", entry->change.comm, entry->change.tid);
	if (entry->change.tid == f->crash->victim.tid)
		return textf("this same thread");
	return textf("thread %s[%u]", entry->change.comm, entry->change.tid);
}

static struct text age_text(const struct facts *f, const struct change *change)
{
	u64 fault = f->delivery->faults.nr ? vec__last(&f->delivery->faults)->tai : 0;

	/* In a close race, the fault begins first and loses the lock. */
	return duration_text((fault > change->tai ? fault : f->signal->tai) - change->tai);
}

static void blame_with_evidence(const struct facts *f, const struct map_change *entry,
				struct cause *cause)
{
	const struct change *change = &entry->change;

	blame(entry, cause);
	add_evidence(cause, "The %s covered 0x%llx..0x%llx.", call__name(change->call),
		     change->start, change__end(change));
	if (page_was_touched(f, change))
		add_evidence(cause, "The process had touched that page before.");
	else if (page_was_swept(f, change))
		add_evidence(cause, "This thread had gone through that range page by page before.");
	vec__for_each(span, &f->crash->events) {
		if (span->type == EVENT_OFF_CPU && span->tai - change->tai <= span->arg[0])
			add_evidence(cause, "This thread was %s for %s, during which %s called %s.",
				     span->arg[1] ? "preempted" : "blocked",
				     duration_text(span->arg[0]).s, actor_text(f, entry).s,
				     call__name(change->call));
	}
}

static bool is_unloaded(const struct facts *f, const struct map_change *entry)
{
	return f->module && f->module->info.removed == entry->change.tai;
}

/* The unmap that explains the fault, or NULL. */
static const struct map_change *guilty_unmap(const struct facts *f)
{
	const struct map_change *entry = f->is_page_fault ? last_unmap_of(f, f->address) : NULL;
	const struct change *change = entry ? &entry->change : NULL;
	bool is_hole = f->signal->signo == SIGSEGV && f->signal->code == SEGV_MAPERR;

	if (!entry || is_unloaded(f, entry))
		return entry;
	if (is_by_loader(f, change) || makes_guard(f, change))
		return NULL;
	if (is_hole)
		return change->call == CALL_MMAP ? NULL : entry;
	/* Something newer is there, and only an earlier use shows that the pointer is stale. */
	if (change->call == CALL_MMAP && !change->prot && change->was_written &&
	    prot__permits(change->old_prot, f->access))
		return entry;
	if (!(page_was_touched(f, change) || page_was_swept(f, change)) ||
	    (change->maybe && f->vma && f->vma->map.start <= change->start &&
	     f->vma->map.end > change__end(change)))
		return NULL;
	/* A thread that has since written to the new mapping knows of it. */
	vec__for_each(fault, &f->delivery->faults) {
		if (fault->tai > change->tai && (fault->err & FAULT_WRITE) &&
		    change__covers(change, fault->address) &&
		    fault != vec__last(&f->delivery->faults))
			return NULL;
	}
	vec__for_each(later, &f->crash->changes) {
		if (later > entry && bears_on(f, later, f->address) &&
		    prot__permits(later->change.old_prot, f->access))
			return NULL;
	}
	return entry;
}

bool rule_unloaded(const struct facts *f, struct cause *cause)
{
	const struct map_change *entry = guilty_unmap(f);
	char *symbol __free = NULL;

	if (!entry || !is_unloaded(f, entry))
		return false;
	symbol = describe_symbol(f);
	blame_with_evidence(f, entry, cause);
	return conclude(cause, "Unloaded library: %s%s in %s, which %s unloaded %s earlier.",
			access_text(f).s, symbol, path__base(f->module->path),
			actor_text(f, entry).s, age_text(f, &entry->change).s);
}

bool rule_unmapped(const struct facts *f, struct cause *cause)
{
	const struct map_change *entry = guilty_unmap(f);
	const char *deed = "unmapped", *memory = "anonymous memory";
	const struct change *change;

	if (!entry || is_unloaded(f, entry))
		return false;
	change = &entry->change;
	if (change->call == CALL_MREMAP)
		deed = change->maybe ? "moved away with mremap" : "cut off with mremap";
	else if (change->call == CALL_BRK)
		deed = "gave back with brk";
	else if (change->call == CALL_MMAP)
		deed = "replaced with MAP_FIXED";
	if (change->spans || change->was_file)
		memory = change->spans ? "memory" : "a mapped file";
	blame_with_evidence(f, entry, cause);
	if (f->vma)
		add_evidence(cause, "A newer mapping (%s) lies there now.",
			     prot_text(f->vma->map.flags).s);
	return conclude(cause, "Use after unmap: %s, in %s of %s that %s %s %s earlier.",
			access_text(f).s, size_text(change->pages * PAGE_BYTES).s,
			change->call == CALL_BRK ? "the heap" : memory, actor_text(f, entry).s,
			deed, age_text(f, change).s);
}

static bool took_access_away(const struct facts *f, const struct change *change)
{
	if (change->call == CALL_GUARD)
		return f->signal->code == SEGV_MAPERR;
	if (f->signal->code == SEGV_PKUERR && change->call == CALL_PKEY_MPROTECT)
		return true;
	return (change->call == CALL_MPROTECT || change->call == CALL_PKEY_MPROTECT) &&
	       f->signal->code != SEGV_MAPERR && !prot__permits(change->prot, f->access) &&
	       (prot__permits(change->old_prot, f->access) || change->spans);
}

bool rule_protected(const struct facts *f, struct cause *cause)
{
	char *symbol __free = NULL;

	if (!f->is_page_fault || f->signal->signo != SIGSEGV)
		return false;
	vec__for_each_reverse(entry, &f->crash->changes) {
		const struct change *change = &entry->change;

		if (!bears_on(f, entry, f->address))
			continue;
		if (call__unmaps(change->call))
			break;
		if (!took_access_away(f, change))
			continue;
		if (is_by_loader(f, change) || makes_guard(f, change) ||
		    (f->in_relro && change->prot == MAPPING_READ))
			break;
		symbol = describe_symbol(f);
		blame_with_evidence(f, entry, cause);
		return conclude(cause,
				"Protection changed: %s%s, which %s turned from %s to %s with %s "
				"%s earlier.",
				access_text(f).s, symbol, actor_text(f, entry).s,
				prot_text(change->old_prot).s, prot_text(change->prot).s,
				call__name(change->call), age_text(f, change).s);
	}
	return false;
}

bool rule_not_inherited(const struct facts *f, struct cause *cause)
{
	if (!f->is_page_fault || f->signal->signo != SIGSEGV || f->signal->code != SEGV_MAPERR)
		return false;
	vec__for_each_reverse(entry, &f->crash->changes) {
		if (!bears_on(f, entry, f->address))
			continue;
		if (call__unmaps(entry->change.call) || entry->change.call == CALL_DOFORK)
			break;
		if (entry->change.call != CALL_DONTFORK || !entry->inherited)
			continue;
		blame_with_evidence(f, entry, cause);
		return conclude(cause,
				"Not inherited: %s, which this child never had, because %s marked "
				"it MADV_DONTFORK before the fork.",
				access_text(f).s, actor_text(f, entry).s);
	}
	return false;
}
