// SPDX-License-Identifier: GPL-2.0-only
/* All that is known is what is mapped at the address, or next to it. */
#include <signal.h>

#include "analysis/trail.h"

static bool is_file_fault(const struct facts *f)
{
	return f->is_page_fault && f->signal->signo == SIGBUS && f->signal->code == BUS_ADRERR &&
	       vma__allows(f->vma, MAPPING_FILE) && !(f->vma->flags & MAPPING_SPECIAL);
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
	return is_file_fault(f) && !is_past_file_end(f) ? SUPPORT_FITS : SUPPORT_NONE;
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
	return trail__came_step_by_step(f) ||
	       (is_just_past_end(f) &&
		(f->address == edge.vma->end || vma__contains(edge.vma, facts__pointer(f))));
}

enum support rule_overrun(const struct facts *f, struct finding *finding)
{
	bool occupied = vma__is_accessible(f->vma);
	struct edge edge = trail__edge(f, 0);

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
