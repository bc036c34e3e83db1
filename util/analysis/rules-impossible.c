// SPDX-License-Identifier: GPL-2.0-only
/* Faults that the instruction, or the mapping, should not have been able to cause. */
#include <signal.h>
#include "analysis/rules.h"

#define JUST_BEFORE NSEC_PER_MSEC
/* A change that is still under way may not show in the mappings yet. */
#define CHANGE_IN_PROGRESS NSEC_PER_SEC

/* The code is read at the death, and generated code can have been rewritten by then. */
static bool is_code_certain(const struct facts *f)
{
	const struct vma *code = space__vma_at(f->space, f->ip);

	if (vma__allows(code, MAPPING_FILE) &&
	    !(code->map.flags & (MAPPING_WRITE | MAPPING_SHARED | MAPPING_WRITTEN)))
		return true;
	return f->crash->victim.nr_threads == 1 && f->delivery == crash__death(f->crash);
}

static bool check_operands(const struct facts *f, struct cause *cause)
{
	for (size_t i = 0; i < f->insn.nr_operands; i++) {
		if (!f->insn.operands[i].exact)
			return false;
	}
	if (!f->insn.nr_operands)
		return conclude(cause,
				"Impossible fault: the CPU reported a %s, but `%s` uses no memory.",
				access_text(f).s, f->insn.text);
	if (!f->operand)
		return conclude(cause,
				"Impossible fault: the CPU reported a %s, but `%s` uses 0x%llx.",
				access_text(f).s, f->insn.text, f->insn.operands[0].address);
	if (!(f->operand->access & f->access))
		return conclude(cause,
				"Impossible fault: the CPU reported a %s, but `%s` only %s there.",
				access_text(f).s, f->insn.text,
				f->access == MAPPING_WRITE ? "reads" : "writes");
	return false;
}

/* Only where nobody can have changed the mapping between the fault and our look at it. */
static bool check_mapping(const struct facts *f, struct cause *cause)
{
	const struct vma *vma = space__vma_at(f->space, f->address);
	const struct victim *victim = &f->crash->victim;
	char *what __free = NULL;

	if (f->signal->signo != SIGSEGV || f->signal->code > SEGV_ACCERR || !f->maps_known ||
	    !vma || !prot__permits(vma->map.flags, f->access) ||
	    (vma->map.flags & (MAPPING_SPECIAL | MAPPING_STACK)) || victim->nr_threads != 1 ||
	    f->delivery != crash__death(f->crash) || victim->nr_changes > CHANGE_RING ||
	    (victim->flags & (VICTIM_PROCESS_OLD | VICTIM_NO_CHANGES | VICTIM_FORKED)) ||
	    victim->shed)
		return false;
	vec__for_each(entry, &f->crash->changes) {
		if (change__covers(&entry->change, f->address) &&
		    (entry->change.call == CALL_GUARD ||
		     (entry->change.tid != victim->tid &&
		      f->signal->tai - entry->change.tai < CHANGE_IN_PROGRESS)))
			return false;
	}
	what = describe_vma(vma);
	return conclude(cause,
			"Impossible fault: the %s failed, but %s is there and allows it (%s).",
			access_text(f).s, what, prot_text(vma->map.flags).s);
}

bool rule_impossible(const struct facts *f, struct cause *cause)
{
	if (!f->is_page_fault || (f->signal->err & (FAULT_KEY | FAULT_SHADOW_STACK)) ||
	    (f->crash->victim.flags & VICTIM_COMPAT))
		return false;
	if (f->access == MAPPING_EXEC && f->address - f->ip >= MAX_INSN_LENGTH)
		return conclude(cause,
				"Impossible fault: the CPU reported fetching code at 0x%llx, but "
				"the instruction is at 0x%llx.",
				f->address, f->ip);
	if (f->access != MAPPING_EXEC && f->insn.valid && is_code_certain(f) &&
	    check_operands(f, cause))
		return true;
	return check_mapping(f, cause);
}

/* With much mapped, some bit of any number leads into it; so a register or the stack must agree. */
static bool is_held_nearby(const struct facts *f, u64 pointer)
{
	u64 word;

	for (int nr = 0; nr < NR_GENERAL_REGS; nr++) {
		if (f->signal->regs.r[general_reg(nr)] == pointer)
			return true;
	}
	for (u64 at = f->sp; at - f->sp < KiB && space__read_word(f->space, at, &word);
	     at += WORD_SIZE) {
		if (word == pointer)
			return true;
	}
	return false;
}

static void add_flipped_bit(const struct facts *f, struct cause *cause)
{
	for (int bit = 63; bit >= 0; bit--) {
		u64 mended = f->address ^ 1ULL << bit;
		const struct vma *vma = space__vma_at(f->space, mended);

		if (f->insn.nr_operands && !f->operand && mended == f->insn.operands[0].address) {
			add_evidence(
				cause,
				"The reported address is one bit (%d) away from the instruction's.",
				bit);
			return;
		}
		if (vma && prot__permits(vma->map.flags, f->access) && !f->vma &&
		    (bit >= 32 || is_held_nearby(f, facts__pointer(f) ^ 1ULL << bit))) {
			add_evidence(
				cause,
				"The address is one bit (%d) away from the valid 0x%llx, in %s.",
				bit, mended, vma__name(vma));
			return;
		}
	}
}

void add_hardware_hints(const struct facts *f, struct cause *cause)
{
	const struct delivery *delivery = f->delivery;
	const struct fault *last;

	if (f->code_differs)
		add_evidence(cause, "The code bytes in memory differ from the file's.");
	if (f->has_address)
		add_flipped_bit(f, cause);
	if (!f->is_page_fault || delivery->faults.nr < 2)
		return;
	last = vec__last(&delivery->faults);
	if (last[-1].cpu != last->cpu && last->tai - last[-1].tai < JUST_BEFORE)
		add_evidence(
			cause,
			"The thread had moved from CPU %u to CPU %u within %s before the fault.",
			last[-1].cpu, last->cpu, duration_text(last->tai - last[-1].tai).s);
}
