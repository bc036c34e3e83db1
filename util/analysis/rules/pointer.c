// SPDX-License-Identifier: GPL-2.0-only
/* The pointer's value gives it away. */
#include "analysis/finding.h"
#include "model/patterns.h"
#include "runtimes/frames.h"

/* Up to this much mapped, a chance match of the low 32 bits is unlikely. */
#define SPARSE_SPACE (256 * MiB)
#define STACK_SEARCH (2 * KiB)
/* A count, a size or an id. From here on, a program that is not PIE has its pointers. */
#define SMALL_NUMBER (4 * MiB)

/* What the address was added up from: a register or not, and what was added to it. */
struct addend {
	bool found;
	int reg; /* NO_REG if the code before the instruction did the adding */
	struct term other;
};

/* Whether @term, which is @value, is the pointer and @other the offset, or may be. */
static bool may_be_pointer(struct term term, struct term other, u64 value, u64 offset_limit)
{
	return term.value == value && term.scale == 1 &&
	       (other.scale > 1 || magnitude(other.value) < offset_limit);
}

/* With no scale, either may be the pointer; but compilers mostly put it first. */
static struct addend find_in_sum(struct term first, struct term second, int first_reg,
				 int second_reg, u64 value)
{
	if (may_be_pointer(first, second, value, 4 * GiB))
		return (struct addend){ true, first_reg, second };
	if (may_be_pointer(second, first, value, NULL_REACH))
		return (struct addend){ true, second_reg, first };
	return (struct addend){ .reg = NO_REG };
}

/* Where @value, such as null, served as the pointer that the address was computed from. */
static struct addend find_pointer(const struct facts *f, u64 value)
{
	const struct operand *operand = f->operand;
	struct addend addend;

	/* A global array's address may be the displacement. */
	if (!operand || f->indexing.vma || space__vma_at(f->space, operand->displacement))
		return (struct addend){ .reg = NO_REG };
	addend = find_in_sum(f->base, f->index, operand->base, operand->index, value);
	if (addend.reg != NO_REG)
		return addend;
	if (f->origin.kind == ORIGIN_SUM)
		return find_in_sum(f->origin.terms[0], f->origin.terms[1], NO_REG, NO_REG, value);
	return (struct addend){ !value && f->origin.kind == ORIGIN_NULL_FIELD, NO_REG };
}

static bool may_be_the_other(struct addend addend)
{
	return addend.other.value && addend.other.scale == 1;
}

static int string_start_holding(const struct facts *f, u64 value)
{
	register_list__for_each(reg, &f->arch->string_starts) {
		if (f->signal->regs.value[*reg] == value)
			return *reg;
	}
	return NO_REG;
}

/* A copy aligns its destination, which makes a null of -1. */
static bool copies_to(const struct facts *f, u64 value)
{
	return f->in_copy && f->access == MAPPING_WRITE && frame__is_runtime(f->stack->frames.at) &&
	       f->signal->regs.value[f->arch->copy_destination(&f->insn)] == value;
}

/* A short copy counts its length down past zero, and adds the rest back as a displacement. */
static bool is_counted_down(const struct facts *f)
{
	return f->base.value != ~0ULL && f->index.value == ~0ULL && f->operand->displacement > 0;
}

/* Where a pointer just below null comes to, whichever way it is rounded. */
static bool is_at_last_vector(const struct facts *f)
{
	return f->operand && f->operand->size > WORD_SIZE && f->address == -(u64)f->operand->size;
}

/* A string function rounds up to the end of a vector, and keeps the pointer that it was given. */
static bool is_rounded_up(const struct facts *f)
{
	if (!is_at_last_vector(f))
		return false;
	register_list__for_each(reg, &f->arch->string_starts) {
		u64 value = f->signal->regs.value[*reg];

		if (value > f->address && value != ~0ULL)
			return true;
	}
	return false;
}

/* As find_pointer(), but not a -1 that libc has made by itself. */
static struct addend find_minus_one(const struct facts *f)
{
	struct addend addend = find_pointer(f, ~0ULL);

	if (addend.found && frame__is_runtime(f->stack->frames.at) &&
	    (is_counted_down(f) || is_rounded_up(f)))
		return (struct addend){ .reg = NO_REG };
	return addend;
}

static bool may_be_rounded_down(const struct facts *f)
{
	return f->address >= -WIDEST_VECTOR && f->address % WORD_SIZE == 0 && f->insn.nr_operands &&
	       f->insn.operands->size >= WORD_SIZE;
}

/* A string function that rounds its pointer down in place keeps the bits that it took off. */
static bool is_rounded_from_minus_one(const struct facts *f)
{
	if (!is_at_last_vector(f) || !frame__is_runtime(f->stack->frames.at))
		return false;
	register_list__for_each(reg, &f->arch->general) {
		if (f->signal->regs.value[*reg] == f->operand->size - 1ULL)
			return true;
	}
	return false;
}

enum support rule_error_pointer(const struct facts *f, struct finding *finding)
{
	struct addend addend = find_minus_one(f);

	if (!f->has_address || f->vma)
		return SUPPORT_NONE;
	finding->reg = addend.reg;
	if (addend.found) {
		/* The byte before a null pointer is there too. */
		finding->likely = f->address == ~0ULL && f->operand->size == 1;
		return SUPPORT_SHOWN;
	}
	if (magnitude(f->address) < NULL_REACH && copies_to(f, ~0ULL)) {
		finding->reg = f->arch->copy_destination(&f->insn);
		return SUPPORT_SHOWN;
	}
	/* A -1 that is found only now is of libc's making. */
	if (find_pointer(f, 0).found || find_pointer(f, ~0ULL).found)
		return SUPPORT_NONE;
	if (may_be_rounded_down(f))
		finding->reg = string_start_holding(f, ~0ULL);
	finding->likely = f->address != ~0ULL;
	if (finding->reg != NO_REG || f->address == ~0ULL || is_rounded_from_minus_one(f))
		return SUPPORT_FITS;
	return SUPPORT_NONE;
}

enum support rule_null_call(const struct facts *f, struct finding *finding __maybe_unused)
{
	if (f->access != MAPPING_EXEC || f->address || f->arrival == ARRIVED_BY_RETURN)
		return SUPPORT_NONE;
	return SUPPORT_FITS;
}

enum support rule_null(const struct facts *f, struct finding *finding)
{
	struct addend addend = find_pointer(f, 0);

	if (!f->is_page_fault || f->access == MAPPING_EXEC || find_minus_one(f).found ||
	    copies_to(f, ~0ULL))
		return SUPPORT_NONE;
	if (addend.found && (!f->vma || f->operand->index != NO_REG)) {
		finding->null.reg = addend.reg;
		finding->null.seen = true;
		finding->likely = may_be_the_other(addend);
		if (finding->likely)
			return SUPPORT_SYMPTOM;
		return addend.reg != NO_REG ? SUPPORT_SHOWN : SUPPORT_FITS;
	}
	finding->null.reg = NO_REG;
	finding->null.seen = !f->address;
	if (!f->address)
		return SUPPORT_FITS;
	/* A field's address may have been passed on; container_of(NULL) lies just below zero. */
	finding->likely = true;
	return f->address < NULL_REACH || -f->address <= f->page_size ? SUPPORT_SYMPTOM :
									SUPPORT_NONE;
}

/* No compiler puts a field there. String functions load from anywhere, so they are left out. */
static bool is_misaligned_scalar(const struct facts *f)
{
	const struct operand *operand = f->operand;

	return operand->index == NO_REG && operand->size <= WORD_SIZE &&
	       operand->address % operand->size && !frame__is_runtime(f->stack->frames.at);
}

/* What shows that the operand's base is a number, and not null plus a field. */
static enum number_sign sign_of_number(const struct facts *f)
{
	u64 base = f->base.value;

	if (!base || base >= SMALL_NUMBER || f->indexing.vma || facts__pointer(f) != base)
		return NUMBER_NO_SIGN;
	if (f->origin.kind == ORIGIN_NARROW)
		return NUMBER_WAS_NARROW;
	if (f->origin.kind == ORIGIN_LOADED)
		return NUMBER_WAS_LOADED;
	return base < NULL_REACH && !f->origin.kind && is_misaligned_scalar(f) ?
		       NUMBER_IS_MISALIGNED :
		       NUMBER_NO_SIGN;
}

enum support rule_integer(const struct facts *f, struct finding *finding)
{
	typeof(finding->integer) *integer = &finding->integer;

	if (!f->is_page_fault || f->vma)
		return SUPPORT_NONE;
	if (f->access == MAPPING_EXEC && f->address && f->address < NULL_REACH)
		*integer = (typeof(*integer)){ NUMBER_WAS_CALLED, f->address };
	else if (f->passed_number && f->passed_number < SMALL_NUMBER)
		*integer = (typeof(*integer)){ NUMBER_WAS_PASSED, f->passed_number };
	else if (f->operand)
		*integer = (typeof(*integer)){ sign_of_number(f), f->base.value };
	/* A field's address, taken from a null pointer, can be stored and loaded too. */
	finding->likely = integer->sign != NUMBER_WAS_NARROW;
	return integer->sign ? SUPPORT_FITS : SUPPORT_NONE;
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
	bool fits_in_half = pointer && (pointer == (u32)pointer || pointer == (u64)(s32)pointer);
	bool leads_nowhere = f->is_page_fault && !f->vma && !space__vma_at(f->space, pointer);

	if (!leads_nowhere || !fits_in_half || (f->crash->process.flags & PROCESS_COMPAT))
		return SUPPORT_NONE;
	finding->truncated.still_held = facts__find_held(f, STACK_SEARCH, is_whole_form, pointer,
							 whole);
	if (finding->truncated.still_held)
		return SUPPORT_SHOWN;
	*whole = guess_whole_form(f, pointer);
	finding->likely = true;
	return *whole ? SUPPORT_FITS : SUPPORT_NONE;
}
