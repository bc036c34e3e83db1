// SPDX-License-Identifier: GPL-2.0-only
/* The pointer's value gives it away. */
#include "analysis/finding.h"
#include "model/patterns.h"
#include "runtimes/frames.h"

/* Up to this much mapped, a chance match of the low 32 bits is unlikely. */
#define SPARSE_SPACE (256 * MiB)
#define STACK_SEARCH (2 * KiB)
/* A count, a size or an id. Above this, a stale pointer of a program that is not PIE is as likely.
 */
#define SMALL_NUMBER (4 * MiB)
/* String functions round their argument down by up to this much. */
#define WIDEST_VECTOR 64ULL

/* The register of the operand that holds @value and serves as its pointer, or NO_REG. */
static int pointer_holding(const struct facts *f, u64 value)
{
	const struct operand *operand = f->operand;
	bool index_may_point;

	/* The displacement may be the pointer, and with a scale of 1 either register. */
	if (!operand || f->indexing.vma)
		return NO_REG;
	index_may_point = operand->index != NO_REG && operand->scale == 1;
	if (operand->base != NO_REG && operand->base_value == value &&
	    !(index_may_point && magnitude(operand->index_value) >= 4 * GiB) &&
	    !space__vma_at(f->space, operand->displacement))
		return operand->base;
	if (index_may_point && operand->index_value == value && operand->base_value < NULL_REACH)
		return operand->index;
	return NO_REG;
}

static int string_start_holding(const struct facts *f, u64 value)
{
	register_list__for_each(reg, &f->arch->string_starts)
	{
		if (f->signal->regs.value[*reg] == value)
			return *reg;
	}
	return NO_REG;
}

enum support rule_error_pointer(const struct facts *f, struct finding *finding)
{
	if (!f->has_address || f->vma)
		return SUPPORT_NONE;
	finding->reg = pointer_holding(f, ~0ULL);
	if (finding->reg != NO_REG)
		return SUPPORT_SHOWN;
	if (pointer_holding(f, 0) != NO_REG)
		return SUPPORT_NONE;
	if (f->address >= -WIDEST_VECTOR && f->insn.nr_operands && f->address % WORD_SIZE == 0)
		finding->reg = string_start_holding(f, ~0ULL);
	finding->likely = f->address != ~0ULL;
	return finding->reg != NO_REG || f->address == ~0ULL ? SUPPORT_FITS : SUPPORT_NONE;
}

enum support rule_null_call(const struct facts *f, struct finding *finding)
{
	if (f->access != MAPPING_EXEC || f->address >= NULL_REACH ||
	    f->arrival == ARRIVED_BY_RETURN)
		return SUPPORT_NONE;
	finding->likely = f->address != 0;
	return SUPPORT_FITS;
}

/* The code before the instruction added something to a null. */
static bool was_added_to_null(const struct facts *f)
{
	const struct term *terms = f->origin.terms;

	if (f->origin.kind != ORIGIN_SUM || f->indexing.vma)
		return false;
	/* A zero that was scaled is an index; and a huge other term is the pointer itself. */
	for (int i = 0; i < 2; i++) {
		if (!terms[i].value && terms[i].scale == 1 &&
		    magnitude(terms[!i].value) < 4 * GiB && (!i || terms[0].scale > 1))
			return true;
	}
	return false;
}

enum support rule_null(const struct facts *f, struct finding *finding)
{
	if (!f->is_page_fault || f->access == MAPPING_EXEC || pointer_holding(f, ~0ULL) != NO_REG)
		return SUPPORT_NONE;
	finding->reg = pointer_holding(f, 0);
	if (finding->reg != NO_REG && (!f->vma || f->operand->index != NO_REG))
		return SUPPORT_SHOWN;
	finding->reg = NO_REG;
	if (!f->address || (!f->vma && was_added_to_null(f)))
		return SUPPORT_FITS;
	/* A field's address may have been passed on; container_of(NULL) lies just below zero. */
	finding->likely = true;
	return f->address < NULL_REACH || -f->address <= f->page_size ? SUPPORT_SYMPTOM :
									SUPPORT_NONE;
}

/* No compiler puts a field there. Vectors are left out: string functions load them from anywhere.
 */
static bool is_misaligned_scalar(const struct facts *f)
{
	const struct operand *operand = f->operand;

	return operand->index == NO_REG && operand->size <= WORD_SIZE &&
	       operand->address % operand->size && !frame__is_runtime(f->stack->frames.at);
}

enum support rule_integer(const struct facts *f, struct finding *finding)
{
	const struct operand *operand = f->operand;
	bool was_number = f->origin.kind == ORIGIN_NARROW || f->origin.kind == ORIGIN_LOADED;

	if (!f->is_page_fault || f->vma || !operand || operand->base == NO_REG || f->indexing.vma ||
	    !operand->base_value || facts__pointer(f) != operand->base_value)
		return SUPPORT_NONE;
	/* A field's address, taken from a null pointer, can be stored and loaded too. */
	finding->likely = f->origin.kind != ORIGIN_NARROW;
	if (was_number)
		return operand->base_value < SMALL_NUMBER ? SUPPORT_FITS : SUPPORT_NONE;
	finding->integer.misaligned = true;
	return operand->base_value < NULL_REACH && f->origin.kind != ORIGIN_SUM &&
			       is_misaligned_scalar(f) ?
		       SUPPORT_FITS :
		       SUPPORT_NONE;
}

enum support rule_noncanonical(const struct facts *f, struct finding *finding __maybe_unused)
{
	u64 last = f->address + (f->operand ? f->operand->size - 1 : 0);

	if (!f->is_protection_fault || !f->has_address || f->arrival == ARRIVED_BY_RETURN)
		return SUPPORT_NONE;
	return f->arch->is_canonical(f->address) && f->arch->is_canonical(last) ? SUPPORT_NONE :
										  SUPPORT_SYMPTOM;
}

static bool is_whole_form(const struct facts *f, u64 word, u64 pointer)
{
	return word >> 32 && word != pointer && (u32)word == (u32)pointer &&
	       vma__is_accessible(space__vma_at(f->space, word));
}

/* An address with the same low half in a mapping that allows the access; or 0. */
static u64 guess_whole_form(const struct facts *f, u64 pointer)
{
	bool is_round = !(u16)pointer; /* a made-up constant */
	u64 total = 0, found = 0;

	if (is_round || magnitude(pointer) < NULL_REACH || pattern__of(pointer).kind ||
	    (f->crash->process.flags & PROCESS_MAPS_THINNED))
		return 0;
	vec__for_each(vma, &f->space->vmas) {
		u64 candidate = vma->start + (u32)(pointer - vma->start);

		if (!prot__permits(vma->flags, f->access) || !(vma->start >> 32))
			continue;
		total += vma->end - vma->start;
		if (candidate < vma->end && (!found || (vma->flags & MAPPING_WRITE)))
			found = candidate;
	}
	return total <= SPARSE_SPACE ? found : 0;
}

enum support rule_truncated(const struct facts *f, struct finding *finding)
{
	u64 pointer = facts__pointer(f), *whole = &finding->truncated.whole;
	bool fits_in_half = pointer == (u32)pointer || pointer == (u64)(s32)pointer;

	if (!f->is_page_fault || f->vma || !pointer || !fits_in_half ||
	    space__vma_at(f->space, pointer) || (f->crash->process.flags & PROCESS_COMPAT))
		return SUPPORT_NONE;
	finding->truncated.still_held = facts__find_held(f, STACK_SEARCH, is_whole_form, pointer,
							 whole);
	if (finding->truncated.still_held)
		return SUPPORT_SHOWN;
	*whole = guess_whole_form(f, pointer);
	finding->likely = true;
	return *whole ? SUPPORT_FITS : SUPPORT_NONE;
}
