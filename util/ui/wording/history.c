// SPDX-License-Identifier: GPL-2.0-only
/* Words for memory that was taken away, and for a library that was overwritten. */
#include "ui/terms.h"
#include "ui/wording/phrases.h"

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

void word_overwritten(struct wording *w)
{
	const typeof(w->finding->overwritten) *signs = &w->finding->overwritten;
	u64 now = host__utc(&w->f->crash->host, w->f->signal->tai);

	if (signs->resized)
		add_evidence(w, "The file had %llu bytes when it was loaded, and has %llu now.",
			     signs->module->info.file.size, signs->file->file.size);
	if (signs->replaced)
		add_evidence(w, "It now holds another build.");
	if (signs->unrelocated)
		add_evidence(w,
			     "0x%llx is an address in the library without its load address: the "
			     "relocations are gone.",
			     w->f->address);
	if (signs->lost_page)
		add_evidence(
			w, "A page of it that this thread had written to had to be read in again.");
	conclude(w,
		 "Library overwritten: %s was rewritten in place %s earlier, while it was loaded; "
		 "install by renaming a new file over it.",
		 signs->module->path, duration_text(now - min(now, signs->file->file.mtime)).s);
}
