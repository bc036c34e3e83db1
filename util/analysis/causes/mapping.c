// SPDX-License-Identifier: GPL-2.0-only
/* All that is known is what is mapped at the address, or next to it. */
#include <signal.h>

#include "analysis/causes/names.h"
#include "analysis/causes/phrases.h"
#include "analysis/fault/history.h"
#include "model/signals.h"
#include "model/terms.h"
#include "runtimes/frames.h"

static bool is_file_fault(const struct facts *f)
{
	return f->is_page_fault && f->signal->signo == SIGBUS && f->signal->code == BUS_ADRERR &&
	       vma__allows(f->vma, MAPPING_FILE) && !(f->vma->flags & MAPPING_SPECIAL);
}

static bool knows_file_size(const struct facts *f)
{
	return f->vma->file.size != SIZE_UNKNOWN;
}

static bool is_past_file_end(const struct facts *f)
{
	return facts__page_of(f, vma__file_offset(f->vma, f->address)) >= f->vma->file.size;
}

enum support rule_file_truncated(const struct facts *f, struct finding *finding __maybe_unused)
{
	return is_file_fault(f) && is_past_file_end(f) ? SUPPORT_SHOWN : SUPPORT_NONE;
}

enum support rule_file_unbacked(const struct facts *f, struct finding *finding)
{
	finding->likely = true;
	return is_file_fault(f) && knows_file_size(f) && !is_past_file_end(f) ? SUPPORT_FITS :
										SUPPORT_NONE;
}

static bool is_just_past_end(const struct facts *f)
{
	return f->below && prot__permits(f->below->flags, f->access) &&
	       f->address - f->below->end < WIDEST_VECTOR;
}

/*
 * A write to read-only data is a bug of its own, unless it comes over the very edge. A
 * pointer to the start of a mapping is common, but not to the start of a library.
 */
static bool runs_into_data(const struct facts *f, struct edge edge)
{
	if (edge.vma != f->below || f->symbol || (edge.sign != EDGE_SHOWN && !f->module))
		return false;
	return history__came_step_by_step(f) ||
	       (is_just_past_end(f) &&
		(f->address == edge.vma->end || vma__contains(edge.vma, facts__pointer(f))));
}

enum support rule_overrun(const struct facts *f, struct finding *finding)
{
	bool occupied = vma__is_accessible(f->vma);
	struct edge edge = history__edge(f, 0);

	if (!f->is_page_fault || f->signal->signo != SIGSEGV || f->access == MAPPING_EXEC ||
	    f->guarded)
		return SUPPORT_NONE;
	/* With nothing else there, the first bytes past the end are sign enough. */
	if (!edge.vma && !occupied && is_just_past_end(f))
		edge.vma = f->below;
	if (!edge.vma || (occupied && !runs_into_data(f, edge)))
		return SUPPORT_NONE;
	finding->overrun = edge.vma;
	/* If a mapping begins there, the pointer may as well be to that. */
	finding->likely = edge.sign != EDGE_SHOWN && (f->address != edge.vma->end || f->vma);
	return SUPPORT_FITS;
}

static bool is_refused(const struct facts *f, u32 access)
{
	return f->is_page_fault && f->signal->signo == SIGSEGV && f->signal->code == SEGV_ACCERR &&
	       f->access == access && f->vma && !prot__permits(f->vma->flags, access);
}

enum support rule_readonly(const struct facts *f, struct finding *finding __maybe_unused)
{
	return is_refused(f, MAPPING_WRITE) && vma__is_accessible(f->vma) ? SUPPORT_SYMPTOM :
									    SUPPORT_NONE;
}

enum support rule_nonexec(const struct facts *f, struct finding *finding __maybe_unused)
{
	return is_refused(f, MAPPING_EXEC) ? SUPPORT_SYMPTOM : SUPPORT_NONE;
}

enum support rule_wild(const struct facts *f, struct finding *finding)
{
	bool is_reserved = f->vma && !vma__is_accessible(f->vma);

	/* Without the mappings and the history, it could be any of the others. */
	if (!f->is_page_fault || f->signal->signo != SIGSEGV || !f->maps_known)
		return SUPPORT_NONE;
	/* No list of mappings shows a guard region, so one is only ever inferred. */
	finding->likely = f->guarded;
	return f->signal->code == SEGV_MAPERR || is_reserved ? SUPPORT_LAST_RESORT : SUPPORT_NONE;
}

enum support rule_unknown(const struct facts *f __maybe_unused,
			  struct finding *finding __maybe_unused)
{
	return SUPPORT_LAST_RESORT;
}

void word_unknown(struct wording *w)
{
	const struct facts *f = w->f;
	const struct delivery *signal = f->signal;

	if (signal->trap.fault.reason == FAULT_PROTECTION_KEY)
		conclude(w, "A protection key forbade the %s.", access_text(f).s);
	else if (f->is_trap && !f->is_page_fault && f->insn.kind == INSN_PRIVILEGED)
		conclude(w, "The program ran `%s`, which only the kernel may.", f->insn.text);
	else if (signal->signo == SIGILL && f->is_trap && f->code_len && !f->insn.valid)
		conclude(w,
			 "The bytes at 0x%llx are no instruction that segvmon knows: the code may "
			 "be damaged, or the program may have jumped into data.",
			 f->ip);
	else if (signal->trap.kind == TRAP_AFTER_BRANCH)
		conclude(w,
			 "The CPU refused `%s` just after an indirect branch. It does that where "
			 "branch targets are checked (BTI), and this is not marked as one.",
			 f->insn.text);
	else if (is_file_fault(f))
		conclude(w,
			 "Unknown: %s is offset %llu of %s, and the kernel could not supply that "
			 "page. Either the file was shorter than that, or its file system was full "
			 "or failing.",
			 access_text(f).s, vma__file_offset(f->vma, f->address), vma__name(f->vma));
	else if (!f->is_trap)
		conclude(w, "Unknown: the kernel sent %s, and no instruction trapped.",
			 signal_text(signal->signo).s);
	else if (f->has_address)
		conclude(w, "Unknown: the %s failed, and the evidence does not say why.",
			 access_text(f).s);
	else
		conclude(
			w,
			"Unknown: the CPU refused the instruction at 0x%llx, and the evidence does "
			"not say why.",
			f->ip);
}

void word_file_truncated(struct wording *w)
{
	const struct vma *vma = w->f->vma;

	add_evidence(w, "The mapping covers offsets %llu to %llu.", vma->offset,
		     vma__file_offset(vma, vma->end));
	conclude(w,
		 "File truncated: %s is offset %llu of %s, whose size is only %llu; it has shrunk, "
		 "or was mapped beyond its end.",
		 access_text(w->f).s, vma__file_offset(vma, w->f->address), vma__name(vma),
		 vma->file.size);
}

void word_file_unbacked(struct wording *w)
{
	const struct vma *vma = w->f->vma;

	add_evidence(w,
		     "The size was read just after the fault: a file that was emptied and refilled "
		     "at that moment looks the same.");
	conclude(
		w,
		"File not backed: %s is offset %llu of %s, within its size of %llu, but the kernel "
		"could not supply the page, as when the file system is full or failing.",
		access_text(w->f).s, vma__file_offset(vma, w->f->address), vma__name(vma),
		vma->file.size);
}

static const char *what_lies_there(const struct facts *f)
{
	if (!f->vma)
		return "nothing";
	return vma__is_accessible(f->vma) ? "read-only memory" : "inaccessible memory";
}

void word_overrun(struct wording *w)
{
	const struct vma *vma = w->finding->overrun;
	const struct facts *f = w->f;
	char *what __free = describe_vma(vma);

	add_evidence(w, "That mapping is 0x%llx..0x%llx, and %s lies beyond it.", vma->start,
		     vma->end, what_lies_there(f));
	if (vma == f->above)
		conclude(w, "Mapping overrun: %s, %s before the start of %s.", access_text(f).s,
			 size_text(vma->start - f->address).s, what);
	else if (f->address == vma->end)
		conclude(w, "Mapping overrun: %s, the first byte after %s%s.", access_text(f).s,
			 what,
			 f->in_copy ? "; check the length of the copy" :
			 f->access == MAPPING_READ && module__is_libc(f->stack->frames.at->module) ?
				      "; check the length or the terminator" :
				      "");
	else
		conclude(w, "Mapping overrun: %s, %s past the end of %s.", access_text(f).s,
			 size_text(f->address - vma->end).s, what);
}

void word_readonly(struct wording *w)
{
	const struct facts *f = w->f;
	char *symbol __free = describe_symbol(f);
	char *what __free = describe_vma(f->vma);

	if (f->in_relro)
		add_evidence(w, "It is constant data that the loader relocates and then protects "
				"(RELRO).");
	conclude(w, "Write to read-only memory: 0x%llx%s is in %s, mapped %s.", f->address, symbol,
		 what, prot_text(f->vma->flags).s);
}

void word_nonexec(struct wording *w)
{
	const struct facts *f = w->f;
	char *symbol __free = describe_symbol(f);
	char *what __free = describe_vma(f->vma);

	conclude(w, "Not executable: %s%s, which is in %s, mapped %s.", access_text(f).s, symbol,
		 what, prot_text(f->vma->flags).s);
}

void word_wild(struct wording *w)
{
	const struct facts *f = w->f;
	struct text pattern = pattern_text(facts__pointer(f));
	char *what __free = f->guarded ? describe_vma(f->guarded) : NULL;
	char *whence __free = describe_whence(w);

	add_operand_registers(w);
	if (pattern.s[0])
		add_evidence(w, "The pointer is %s.", pattern.s);
	if (f->operand && f->operand->base == f->arch->sp && !space__vma_at(f->space, f->sp))
		add_evidence(w, "The stack pointer itself is bad, as after an alloca of a negative "
				"size, or a switch to a context that was not valid.");
	if (!what) {
		conclude(w, "Wild pointer: %s, where %s; %s.", access_text(f).s,
			 f->vma ? "address space is reserved but not usable" : "nothing is mapped",
			 whence ?: "nothing recorded says where the pointer came from");
		return;
	}
	add_evidence(
		w, "The kernel found no mapping, where one is listed that allows the access (%s).",
		prot_text(f->guarded->flags).s);
	conclude(w, "Access to a guard region: %s, in a page of %s that madvise has fenced off.",
		 access_text(f).s, what);
}
