// SPDX-License-Identifier: GPL-2.0-only
/* All that is known is what is mapped at the address, or next to it. */
#include <signal.h>
#include "analysis/rules.h"

#define WIDEST_ACCESS 64
#define RECENT_FAULTS 3

static bool is_file_fault(const struct facts *f)
{
	return f->is_page_fault && f->signal->signo == SIGBUS && f->signal->code == BUS_ADRERR &&
	       vma__allows(f->vma, MAPPING_FILE) && !(f->vma->map.flags & MAPPING_SPECIAL);
}

static u64 file_offset(const struct facts *f)
{
	return f->address - f->vma->map.start + f->vma->map.offset;
}

bool rule_file_truncated(const struct facts *f, struct cause *cause)
{
	if (!is_file_fault(f) || page_of(file_offset(f)) < f->vma->map.file.size)
		return false;
	add_evidence(cause, "The mapping covers offsets %llu to %llu.", f->vma->map.offset,
		     f->vma->map.offset + f->vma->map.end - f->vma->map.start);
	return conclude(cause,
			"File truncated: %s is offset %llu of %s, whose size is only %llu; it has "
			"shrunk, or was mapped beyond its end.",
			access_text(f).s, file_offset(f), vma__name(f->vma), f->vma->map.file.size);
}

bool rule_file_unbacked(const struct facts *f, struct cause *cause)
{
	if (!is_file_fault(f))
		return false;
	add_evidence(cause, "The size was read just after the fault: a file that was emptied and "
			    "refilled at that moment looks the same.");
	return conclude(cause,
			"File not backed: %s is offset %llu of %s, within its size of %llu, but "
			"the kernel could not supply the page; the file system is full or failing.",
			access_text(f).s, file_offset(f), vma__name(f->vma), f->vma->map.file.size);
}

/* Whether the thread was at work in @vma, whose page at the edge is @edge. */
static bool comes_from(const struct facts *f, const struct vma *vma, u64 edge, u64 since)
{
	const struct operand *operand = f->operand;
	size_t nr = f->delivery->faults.nr;

	if (operand && (vma__contains(vma, operand->address) ||
			(operand->base != RIP && vma__contains(vma, operand->base_value)) ||
			(operand->scale == 1 && vma__contains(vma, operand->index_value))))
		return true;
	for (size_t i = 0; i + 1 < nr; i++) {
		const struct fault *fault = &f->delivery->faults.at[i];

		if (page_of(fault->address) == edge &&
		    (fault->tai > since || nr - 1 - i <= RECENT_FAULTS))
			return true;
	}
	/* A string function keeps its arguments, and moves another register. */
	return f->stack->frames.nr && f->stack->frames.at[0].module &&
	       !(f->stack->frames.at[0].module->info.flags & MODULE_EXE) &&
	       (vma__contains(vma, f->signal->regs.r[RDI]) ||
		vma__contains(vma, f->signal->regs.r[RSI]) ||
		vma__contains(vma, f->signal->regs.r[RAX]) ||
		vma__contains(vma, f->signal->regs.r[RDX]));
}

static bool could_use(const struct facts *f, const struct vma *vma)
{
	return vma && f->is_page_fault && f->signal->signo == SIGSEGV &&
	       f->access != MAPPING_EXEC && prot__permits(vma->map.flags, f->access);
}

const struct vma *overrun_mapping(const struct facts *f, u64 since)
{
	if (could_use(f, f->below) && f->address - f->below->map.end < PAGE_BYTES &&
	    comes_from(f, f->below, f->below->map.end - PAGE_BYTES, since))
		return f->below;
	if (could_use(f, f->above) && f->above->map.start - f->address <= PAGE_BYTES &&
	    comes_from(f, f->above, f->above->map.start, since))
		return f->above;
	return NULL;
}

bool rule_overrun(const struct facts *f, struct cause *cause)
{
	bool occupied = vma__is_accessible(f->vma);
	const struct vma *vma = overrun_mapping(f, occupied ? f->signal->tai : 0);
	char *what __free = NULL;

	/* With nothing else there, the first bytes past the end are sign enough. */
	if (!vma && !occupied && could_use(f, f->below) &&
	    f->address - f->below->map.end < WIDEST_ACCESS)
		vma = f->below;
	/* A write to read-only data is a bug of its own, unless it begins at the very edge. */
	if (!vma || (occupied &&
		     (vma != f->below || f->address - vma->map.end >= WIDEST_ACCESS || f->symbol ||
		      (f->address != vma->map.end && !vma__contains(vma, facts__pointer(f))))))
		return false;
	what = describe_vma(vma);
	add_evidence(cause, "That mapping is 0x%llx..0x%llx, and %s lies beyond it.",
		     vma->map.start, vma->map.end,
		     !f->vma  ? "nothing" :
		     occupied ? "read-only memory" :
				"a guard page");
	if (vma == f->above)
		return conclude(cause, "Mapping overrun: %s, %s before the start of %s.",
				access_text(f).s, size_text(vma->map.start - f->address).s, what);
	if (f->address == vma->map.end)
		return conclude(cause,
				"Mapping overrun: %s, the first byte after %s; check the length or "
				"the terminator.",
				access_text(f).s, what);
	return conclude(cause, "Mapping overrun: %s, %s past the end of %s.", access_text(f).s,
			size_text(f->address - vma->map.end).s, what);
}

static bool is_refused(const struct facts *f, u32 access)
{
	return f->is_page_fault && f->signal->signo == SIGSEGV && f->signal->code == SEGV_ACCERR &&
	       f->access == access && f->vma && !prot__permits(f->vma->map.flags, access);
}

bool rule_readonly(const struct facts *f, struct cause *cause)
{
	char *symbol __free = NULL;
	char *what __free = NULL;

	if (!is_refused(f, MAPPING_WRITE) || !vma__is_accessible(f->vma))
		return false;
	symbol = describe_symbol(f);
	what = describe_vma(f->vma);
	if (f->in_relro)
		add_evidence(
			cause,
			"It is constant data that the loader relocates and then protects (RELRO).");
	return conclude(cause, "Write to read-only memory: 0x%llx%s is in %s, mapped %s.",
			f->address, symbol, what, prot_text(f->vma->map.flags).s);
}

bool rule_nonexec(const struct facts *f, struct cause *cause)
{
	char *symbol __free = NULL;
	char *what __free = NULL;

	if (!is_refused(f, MAPPING_EXEC))
		return false;
	symbol = describe_symbol(f);
	what = describe_vma(f->vma);
	return conclude(cause, "Not executable: %s%s, which is in %s, mapped %s.", access_text(f).s,
			symbol, what, prot_text(f->vma->map.flags).s);
}

bool rule_wild(const struct facts *f, struct cause *cause)
{
	struct text pattern = pattern_text(facts__pointer(f));
	bool is_hole = f->signal->code == SEGV_MAPERR;

	/* Without the mappings and the history, it could be any of the others. */
	if (!f->is_page_fault || f->signal->signo != SIGSEGV || !f->maps_known ||
	    !(is_hole || (f->vma && !vma__is_accessible(f->vma))))
		return false;
	if (f->operand && f->operand->base != NO_REG)
		add_evidence(cause, "The base register, %s, holds 0x%llx%s.",
			     reg__name(f->operand->base), f->operand->base_value,
			     vma__is_accessible(space__vma_at(f->space, f->operand->base_value)) ?
				     ", which is valid: suspect the index or offset" :
				     "");
	if (pattern.s[0])
		add_evidence(cause, "The pointer is %s.", pattern.s);
	return conclude(
		cause,
		"Wild pointer: %s, where %s; nothing recorded says where the pointer came from.",
		access_text(f).s,
		is_hole ? "nothing is mapped" : "address space is reserved but not usable");
}
