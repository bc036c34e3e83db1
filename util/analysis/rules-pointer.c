// SPDX-License-Identifier: GPL-2.0-only
/* The pointer's value gives it away. */
#include "analysis/rules.h"

#define NULL_REACH (64 * KiB)
/* Up to this much mapped, a chance match of the low 32 bits is unlikely. */
#define SPARSE_SPACE (256 * MiB)
#define STACK_SEARCH (2 * KiB)

static bool is_pointer_reg(int reg)
{
	return reg != NO_REG && reg != RIP;
}

/* The register of the operand that holds @value and serves as its pointer, or NO_REG. */
static int pointer_holding(const struct facts *f, u64 value)
{
	const struct operand *operand = f->operand;
	bool has_index = operand && operand->index != NO_REG;

	if (!operand)
		return NO_REG;
	/* With a scale of 1 the other register, and in any case the displacement, may be the
	 * pointer. */
	if (is_pointer_reg(operand->base) && operand->base_value == value &&
	    !(has_index && operand->scale == 1 &&
	      min(operand->index_value, -operand->index_value) >= 4 * GiB) &&
	    !(space__vma_at(f->space, operand->displacement)))
		return operand->base;
	if (has_index && operand->scale == 1 && operand->index_value == value &&
	    operand->base_value < NULL_REACH)
		return operand->index;
	return NO_REG;
}

static struct text offset_text(u64 offset)
{
	if (!offset)
		return (struct text){};
	return (s64)offset < 0 ? textf(" minus 0x%llx", -offset) : textf(" plus 0x%llx", offset);
}

bool rule_error_pointer(const struct facts *f, struct cause *cause)
{
	const struct regs *regs = &f->signal->regs;
	int reg = pointer_holding(f, ~0ULL);

	if (!f->has_address || f->vma)
		return false;
	/* String functions round their argument down. */
	if (reg == NO_REG && f->address >= -64ULL &&
	    (regs->r[RDI] == ~0ULL || regs->r[RSI] == ~0ULL))
		reg = regs->r[RDI] == ~0ULL ? RDI : RSI;
	if (reg == NO_REG && (f->address != ~0ULL || pointer_holding(f, 0) != NO_REG))
		return false;
	if (reg == NO_REG)
		return conclude(cause,
				"Error pointer: %s, which is -1, the MAP_FAILED of a failed mmap; "
				"check its result.",
				access_text(f).s);
	return conclude(cause,
			"Error pointer: %s, which is %s%s, and %s is -1, the MAP_FAILED of a "
			"failed mmap; check its result.",
			access_text(f).s, reg__name(reg), offset_text(f->address + 1).s,
			reg__name(reg));
}

bool rule_null_call(const struct facts *f, struct cause *cause)
{
	if (f->access != MAPPING_EXEC || f->address >= NULL_REACH ||
	    f->arrival == ARRIVED_BY_RETURN)
		return false;
	if (f->arrival == ARRIVED_BY_CALL)
		add_evidence(cause, "The top of the stack holds the return address of the call.");
	return conclude(cause, "Null call: %s, through a function pointer that is %s.",
			access_text(f).s, f->address ? "almost null" : "null");
}

bool rule_null(const struct facts *f, struct cause *cause)
{
	int reg = pointer_holding(f, 0);

	if (!f->is_page_fault || f->access == MAPPING_EXEC || pointer_holding(f, ~0ULL) != NO_REG)
		return false;
	if (reg != NO_REG && (!f->vma || f->operand->index != NO_REG))
		return conclude(cause, "Null pointer: %s, which is %s%s, and %s is null.",
				access_text(f).s, reg__name(reg), offset_text(f->address).s,
				reg__name(reg));
	/* container_of(NULL) lies just below zero. */
	if (f->address >= NULL_REACH && f->address < -PAGE_BYTES)
		return false;
	if (f->operand && is_pointer_reg(f->operand->base))
		add_evidence(cause, "The base register, %s, holds 0x%llx.",
			     reg__name(f->operand->base), f->operand->base_value);
	return conclude(cause, "Null pointer: %s, which is null%s.", access_text(f).s,
			offset_text(f->address).s);
}

bool rule_noncanonical(const struct facts *f, struct cause *cause)
{
	u64 pointer = facts__pointer(f);
	struct text pattern = pattern_text(pointer);

	if (!f->is_protection_fault || !f->has_address || f->arrival == ARRIVED_BY_RETURN ||
	    (is_canonical(f->address) &&
	     (!f->operand || is_canonical(f->address + f->operand->size - 1))))
		return false;
	if (f->operand && is_pointer_reg(f->operand->base))
		add_evidence(cause, "The base register, %s, holds 0x%llx.",
			     reg__name(f->operand->base), f->operand->base_value);
	if (f->operand && f->operand->index != NO_REG)
		add_evidence(cause, "The index register, %s, holds 0x%llx.",
			     reg__name(f->operand->index), f->operand->index_value);
	if (pattern.s[0])
		return conclude(
			cause,
			"Non-canonical pointer: %s, which cannot be an address; the pointer is %s.",
			access_text(f).s, pattern.s);
	return conclude(cause,
			"Non-canonical pointer: %s, which cannot be an address; the pointer was "
			"overwritten or never set.",
			access_text(f).s);
}

static bool is_whole_form(const struct facts *f, u64 word, u64 pointer)
{
	return word >> 32 && word != pointer && (u32)word == (u32)pointer &&
	       vma__is_accessible(space__vma_at(f->space, word));
}

/* The same pointer with its high half, in a register or on the stack; or 0. */
static u64 find_whole_form(const struct facts *f, u64 pointer)
{
	u64 word;

	for (int nr = 0; nr < NR_GENERAL_REGS; nr++) {
		if (is_whole_form(f, f->signal->regs.r[general_reg(nr)], pointer))
			return f->signal->regs.r[general_reg(nr)];
	}
	for (u64 at = f->sp - RED_ZONE; at != f->sp + STACK_SEARCH; at += WORD_SIZE) {
		if (space__read_word(f->space, at, &word) && is_whole_form(f, word, pointer))
			return word;
	}
	return 0;
}

/* An address with the same low half in a mapping that allows the access; or 0. */
static u64 guess_whole_form(const struct facts *f, u64 pointer)
{
	u64 total = 0, found = 0;

	vec__for_each(vma, &f->space->vmas) {
		u64 candidate = vma->map.start + (u32)(pointer - vma->map.start);

		if (!prot__permits(vma->map.flags, f->access) || !(vma->map.start >> 32))
			continue;
		total += vma->map.end - vma->map.start;
		if (candidate < vma->map.end && (!found || (vma->map.flags & MAPPING_WRITE)))
			found = candidate;
	}
	/* Nobody's pointer is that round: it is a made-up constant. */
	if (total > SPARSE_SPACE || (f->crash->victim.flags & VICTIM_MAPS_THINNED) ||
	    pattern_text(pointer).s[0] || !(u16)pointer)
		return 0;
	return found;
}

bool rule_truncated(const struct facts *f, struct cause *cause)
{
	u64 pointer = facts__pointer(f), whole;
	char *where __free = NULL;

	if (!f->is_page_fault || f->vma || (pointer >> 32 && (u64)(s32)pointer != pointer) ||
	    space__vma_at(f->space, pointer) || (f->crash->victim.flags & VICTIM_COMPAT))
		return false;
	whole = find_whole_form(f, pointer);
	if (whole)
		add_evidence(cause, "The whole pointer is still in a register or on the stack.");
	whole = whole ?: guess_whole_form(f, pointer);
	if (!whole)
		return false;
	where = describe_vma(space__vma_at(f->space, whole));
	return conclude(
		cause,
		"Truncated pointer: %s, through the low 32 bits of 0x%llx in %s; look for a "
		"pointer kept in an int.",
		access_text(f).s, whole, where);
}
