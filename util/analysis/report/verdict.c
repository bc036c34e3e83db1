// SPDX-License-Identifier: GPL-2.0-only
/* Puts a diagnosis into English. */
#include "analysis/report/build.h"
#include "runtimes/frames.h"

#include <ctype.h>

#include "analysis/causes/heap.h"
#include "analysis/causes/names.h"
#include "code/demangle.h"
#include "model/signals.h"
#include "model/terms.h"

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

	if (f->is_trap && (f->signal->flags & SIGNAL_TRAP_INFERRED))
		add_evidence(w, "The kernel reported %s (%s)%s%s.", name.s, code.s,
			     trap->address || f->is_page_fault ?
				     textf(" at 0x%llx", trap->address).s :
				     "",
			     f->insn.valid ? "; the rest is decoded from the instruction" : "");
	else if (f->is_page_fault)
		add_evidence(w, "The CPU reported a page fault on %s at 0x%llx: %s (%s).",
			     access__name(f->access) ?: "an access", f->address,
			     fault_reason_names[trap->fault.reason], code.s);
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
	const struct waits *waits = w->f->waits;
	char *text __free = waits->deadlock.nr ? waits__describe_deadlock(waits) :
						 waits__describe(waits, w->f->thread);
	char *summary = w->summary;

	if (!waits->deadlock.nr) {
		if (text)
			add_evidence(w, "The thread that took the signal %s.", text);
		return;
	}
	conclude(w, "%s It was deadlocked: %s.", summary, text);
	free(summary);
}

static const char *culprit_label(enum call call)
{
	if (call__sends_signal(call))
		return "Sent from";
	if (call == CALL_FREE)
		return "Freed in";
	if (call == CALL_DONTFORK)
		return "Marked in";
	return call__unmaps(call) ? "Unmapped in" : "Protected in";
}

static void add_sentences(struct report *report, const struct analysis *analysis,
			  const struct identity *known)
{
	const struct finding *cause = &analysis->diagnosis.cause;
	struct wording w;

	word(&w, &analysis->facts, cause);
	add_provenance(&w);
	add_heap_notes(&w);
	if (analysis->snapshot.nr_ended && !analysis__is_exit(analysis) &&
	    !analysis__is_hang(analysis)) {
		add_waits(&w);
		add_what_was_reported(&w);
	}
	add_others(&w, &analysis->diagnosis);
	add_hardware_hints(&w, &analysis->diagnosis.hints);
	if (known->signature && strcmp(cause__kind(known->cause), cause__kind(cause->id)) != 0)
		add_evidence(&w, "The last full record from this site says %s.",
			     cause__kind(known->cause));
	report->cause.summary = report__keep(report, w.summary);
	if (cause->likely)
		report->cause.summary = report__printf(report, "Likely %c%s", tolower(*w.summary),
						       w.summary + 1);
	vec__for_each(sentence, &w.evidence.list)
		vec__push(&report->cause.evidence.list, report__keep(report, *sentence));
	vec__exit(&w.evidence.list);
}

void report__add_verdict(struct report *report, const struct analysis *analysis,
			 const struct identity *known)
{
	const struct script *script = analysis__script(analysis);
	struct frame scripted = script__as_frame(script, script__own_frame(script));
	const struct finding *cause = &analysis->diagnosis.cause;
	const struct exception *exception = &analysis->exception;
	const struct culprit *culprit = &cause->culprit;
	const struct facts *f = &analysis->facts;

	report->cause = (struct report_cause){ cause__kind(cause->id), .target = f->symbol,
					       .expression = finding__expression(cause, f) };
	if (cause->id != CAUSE_unknown)
		report->cause.confidence = cause->likely ? "likely" : "certain";
	if (f->symbol && f->symbol_offset)
		report->cause.target = report__printf(report, "%s+0x%llx", f->symbol,
						      f->symbol_offset);
	if (culprit->call)
		report->cause.culprit = (struct report_culprit){ true,
								 call__name(culprit->call),
								 culprit_label(culprit->call),
								 culprit->comm,
								 culprit->pid,
								 culprit->tid,
								 culprit->ns_tid,
								 culprit->tai };
	add_sentences(report, analysis, known);
	report->exception = (struct report_exception){ exception->kind, NULL, exception->message };
	if (exception->type)
		report->exception.type = report__keep(report,
						      drop_abi_tags(xstrdup(exception->type)));
	/* Where it exited says nothing. */
	if (!analysis__is_exit(analysis) || stack__own_frame(&analysis->stack))
		report->function = report__keep(
			report, frame__label(stack__headline(&analysis->stack, &scripted)));
	report->signature = known->signature ?: signature__shown(&analysis->signature);
}
