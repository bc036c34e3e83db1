// SPDX-License-Identifier: GPL-2.0-only
/* Words for the faults that the program should not have been able to cause. */
#include "ui/terms.h"
#include "ui/wording/phrases.h"

void word_memory_error(struct wording *w)
{
	conclude(w, "The hardware reported a memory error at 0x%llx; see the kernel's log.",
		 delivery__address(w->f->signal));
}

void word_impossible(struct wording *w)
{
	const struct facts *f = w->f;
	const struct vma *vma = space__vma_at(f->space, f->address);
	struct text access = access_text(f);
	char *what __free = NULL;

	switch (w->finding->misfit) {
	case MISFIT_NO_OPERAND:
		conclude(w, "Impossible fault: the CPU reported a %s, but `%s` uses no memory.",
			 access.s, f->insn.text);
		break;
	case MISFIT_ADDRESS:
		conclude(w, "Impossible fault: the CPU reported a %s, but `%s` uses 0x%llx.",
			 access.s, f->insn.text, f->insn.operands[0].address);
		break;
	case MISFIT_ACCESS:
		conclude(w, "Impossible fault: the CPU reported a %s, but `%s` only %s there.",
			 access.s, f->insn.text, f->access == MAPPING_WRITE ? "reads" : "writes");
		break;
	case MISFIT_FETCH:
		conclude(w,
			 "Impossible fault: the CPU reported fetching code at 0x%llx, but the "
			 "instruction is at 0x%llx.",
			 f->address, f->ip);
		break;
	case MISFIT_MAPPING_ALLOWS:
		what = describe_vma(vma);
		conclude(w, "Impossible fault: the %s failed, but %s is there and allows it (%s).",
			 access.s, what, prot_text(vma->flags).s);
		break;
	}
}
