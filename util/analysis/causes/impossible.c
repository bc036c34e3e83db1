// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the instruction, or the mapping, should not have been able to cause. */
#include <signal.h>

#include "analysis/causes/finding.h"
#include "analysis/causes/phrases.h"
#include "model/terms.h"

/* A change that is still under way may not show in the mappings yet. */
#define CHANGE_IN_PROGRESS NSEC_PER_SEC

enum support rule_memory_error(const struct facts *f, struct finding *finding __maybe_unused)
{
	const struct delivery *signal = f->signal;

	if (signal->signo != SIGBUS || (signal->flags & SIGNAL_FROM_SELF))
		return SUPPORT_NONE;
	return signal->code == BUS_MCEERR_AR || signal->code == BUS_MCEERR_AO ? SUPPORT_DECISIVE :
										SUPPORT_NONE;
}

/* Code and mappings are read at the death, when another thread or a handler may have run. */
static bool nothing_ran_since(const struct facts *f)
{
	return f->snapshot->process.nr_threads == 1 && f->signal == thread__end(f->thread);
}

static bool is_code_certain(const struct facts *f)
{
	const struct vma *code = space__vma_at(f->space, f->ip);
	bool is_fixed = vma__allows(code, MAPPING_FILE) &&
			!(code->flags & (MAPPING_WRITE | MAPPING_SHARED | MAPPING_WRITTEN));

	return f->insn.valid && (is_fixed || nothing_ran_since(f));
}

static bool misfits_operands(const struct facts *f, enum misfit *misfit)
{
	for (size_t i = 0; i < f->insn.nr_operands; i++) {
		if (!f->insn.operands[i].exact)
			return false;
	}
	if (!f->operand)
		*misfit = f->insn.nr_operands ? MISFIT_ADDRESS : MISFIT_NO_OPERAND;
	else
		*misfit = MISFIT_ACCESS;
	return !f->operand || !(f->operand->access & f->access);
}

static bool are_all_changes_known(const struct facts *f)
{
	const u32 doubts = PROCESS_OLD | PROCESS_IS_FORK | PROCESS_CHANGES_MISSING |
			   PROCESS_CHANGES_DROPPED;

	return f->maps_known && !(f->snapshot->process.flags & doubts) &&
	       !f->snapshot->process.nr_shed;
}

static bool may_be_changing(const struct facts *f)
{
	vec__for_each(change, &f->snapshot->changes) {
		if (change__covers(change, f->address) && change->tid != f->thread->tid &&
		    f->signal->tai - change->tai < CHANGE_IN_PROGRESS)
			return true;
	}
	return false;
}

static bool mapping_allows(const struct facts *f)
{
	const struct vma *vma = space__vma_at(f->space, f->address);

	if (f->signal->signo != SIGSEGV || f->signal->code > SEGV_ACCERR || f->guarded)
		return false;
	if (!vma || !prot__permits(vma->flags, f->access) ||
	    (vma->flags & (MAPPING_SPECIAL | MAPPING_STACK)))
		return false;
	return nothing_ran_since(f) && are_all_changes_known(f) && !may_be_changing(f);
}

enum support rule_impossible(const struct facts *f, struct finding *finding)
{
	enum fault_reason reason = f->signal->trap.fault.reason;

	if (!f->is_page_fault || reason == FAULT_PROTECTION_KEY || reason == FAULT_SHADOW_STACK ||
	    (f->snapshot->process.flags & PROCESS_COMPAT))
		return SUPPORT_NONE;
	finding->misfit = MISFIT_FETCH;
	if (f->access == MAPPING_EXEC ? f->address - f->ip >= f->arch->max_insn_length :
					is_code_certain(f) && misfits_operands(f, &finding->misfit))
		return SUPPORT_DECISIVE;
	/* The kernel may have ways to refuse a page that are not known here. */
	finding->misfit = MISFIT_MAPPING_ALLOWS;
	finding->likely = true;
	return mapping_allows(f) ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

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
	const char *a = f->access ? "a" : "an";
	char *what __free = NULL;

	switch (w->finding->misfit) {
	case MISFIT_NO_OPERAND:
		conclude(w, "Impossible fault: the CPU reported %s %s, but `%s` uses no memory.", a,
			 access.s, f->insn.text);
		break;
	case MISFIT_ADDRESS:
		conclude(w, "Impossible fault: the CPU reported %s %s, but `%s` uses 0x%llx.", a,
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
