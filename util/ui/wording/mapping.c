// SPDX-License-Identifier: GPL-2.0-only
/* Words for what is mapped at the address, or next to it. */
#include "ui/terms.h"
#include "ui/wording/names.h"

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
		conclude(w,
			 "Mapping overrun: %s, the first byte after %s; check the length or the "
			 "terminator.",
			 access_text(f).s, what);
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
