// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/verdict.h"

#include <ctype.h>

#include "model/signals.h"
#include "render/process-terms.h"
#include "model/terms.h"
#include "analysis/causes/heap.h"
#include "analysis/causes/names.h"

#define AS_WORDING(name, ...) word_##name,
static wording_fn *const wordings[NR_CAUSES] = { CAUSES(AS_WORDING) };

static void word(struct wording *w, const struct facts *f, const struct finding *finding)
{
	*w = (struct wording){ f, finding };
	wordings[finding->id](w);
}

static void add_what_was_reported(struct wording *w)
{
	const struct facts *f = w->f;
	const struct trap *trap = &f->signal->trap;
	struct text name = signal_text(f->signal->signo),
		    code = si_code_text(f->signal->signo, f->signal->code);

	if (f->is_page_fault)
		add_evidence(w, "The CPU reported a page fault on %s at 0x%llx: %s (%s).",
			     access__name(f->access), f->address,
			     fault_reason__name(trap->fault.reason), code.s);
	else if (trap->address)
		add_evidence(w, "The CPU refused the address 0x%llx (%s).", trap->address, code.s);
	else if (f->is_protection_fault)
		add_evidence(w,
			     "The CPU reported a protection fault (trap %llu), which comes with no "
			     "address%s.",
			     trap->number,
			     f->has_address ? "; this one is decoded from the instruction" : "");
	else if (f->is_trap)
		add_evidence(w, "The CPU raised trap %llu, which the kernel turned into %s (%s).",
			     trap->number, name.s, code.s);
	else if (f->signal->flags & SIGNAL_AT_DEATH)
		add_evidence(w, "No signal was delivered: the thread's exit status says %s.",
			     name.s);
	else
		add_evidence(w, "No instruction trapped: the signal is %s (%s).", name.s, code.s);
}

static void add_objection(struct wording *w, const struct finding *other)
{
	const struct map_change *change = other->culprit.change;

	add_evidence(w, "The %s by %s, %s earlier, covered the address, but is not blamed: %s.",
		     call__name(change->call), actor_text(w->f, change).s, age_text(w->f, change).s,
		     other->history.objection == OBJECTION_RAN_IN ?
			     "the access came over the edge of the next mapping" :
			     "the pointer is into memory that is still there");
}

static void add_others(struct wording *w, const struct diagnosis *diagnosis)
{
	vec__for_each(other, &diagnosis->others) {
		struct wording also;

		if (other->support == SUPPORT_OUTWEIGHED) {
			add_objection(w, other);
			continue;
		}
		word(&also, w->f, other);
		add_evidence(w, "Also true: %s", also.summary);
		free(also.summary);
		strings__exit(&also.evidence);
	}
}

static void add_hardware_hints(struct wording *w, const struct hardware_hints *hints)
{
	const struct page_fault *last = delivery__own_fault(w->f->signal);

	if (w->f->code_differs && cause__has_trait(w->finding->id, SUSPECTS_HARDWARE))
		add_evidence(w, "The code bytes in memory differ from the file's.");
	if (hints->flipped_bit >= 0 && w->f->insn.nr_operands && !w->f->operand)
		add_evidence(w,
			     "The reported address differs from the instruction's in bit %d alone.",
			     hints->flipped_bit);
	else if (hints->flipped_bit >= 0)
		add_evidence(w,
			     "The address differs in bit %d alone from 0x%llx, which is valid, and "
			     "which the thread also holds a pointer for.",
			     hints->flipped_bit, hints->mended);
	if (hints->moved)
		add_evidence(
			w, "The thread had moved from CPU %u to CPU %u within %s before the fault.",
			last[-1].cpu, last->cpu, duration_text(last->tai - last[-1].tai).s);
}

static void add_waits(struct wording *w)
{
	const struct peers *peers = w->f->peers;
	char *text __free = peers->deadlock.nr ? describe_deadlock(peers) :
						 describe_wait(peers->list.at);
	char *summary = w->summary;

	if (!peers->deadlock.nr) {
		if (*text)
			add_evidence(w, "The thread that took the signal %s.", text);
		return;
	}
	conclude(w, "%s It was deadlocked: %s.", summary, text);
	free(summary);
}

void words__init(struct words *words, const struct analysis *analysis, const struct identity *known)
{
	const struct finding *cause = &analysis->diagnosis.cause;
	const struct facts *f = &analysis->facts;
	struct wording w;

	word(&w, f, cause);
	add_provenance(&w);
	add_heap_notes(&w);
	add_waits(&w);
	add_what_was_reported(&w);
	add_others(&w, &analysis->diagnosis);
	add_hardware_hints(&w, &analysis->diagnosis.hints);
	if (known->signature && strcmp(cause__kind(known->cause), cause__kind(cause->id)) != 0)
		add_evidence(&w, "The last full record from this site says %s.",
			     cause__kind(known->cause));
	*words = (struct words){ w.summary, w.evidence, .expression = finding__expression(cause, f),
				 .signature = known->signature };
	if (!words->signature && !analysis->signature.is_unsure)
		words->signature = analysis->signature.value;
	if (cause->likely) {
		words->summary = xasprintf("Likely %c%s", tolower(*w.summary), w.summary + 1);
		free(w.summary);
	}
	if (cause->id != CAUSE_unknown)
		words->confidence = cause->likely ? "likely" : "certain";
	if (f->symbol)
		words->target = f->symbol_offset ?
					xasprintf("%s+0x%llx", f->symbol, f->symbol_offset) :
					xstrdup(f->symbol);
}

void words__exit(struct words *words)
{
	free(words->summary);
	free(words->target);
	strings__exit(&words->evidence);
}
