// SPDX-License-Identifier: GPL-2.0-only
/* The pointer is null, or the -1 that a failed call returns. */
#include "analysis/causes/finding.h"
#include "analysis/causes/names.h"
#include "code/slice/library.h"
#include "runtimes/frames.h"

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
	if (f->derivation.kind == DERIVED_SUM)
		return find_in_sum(f->derivation.terms[0], f->derivation.terms[1], NO_REG, NO_REG,
				   value);
	return (struct addend){ !value && f->derivation.kind == DERIVED_NULL_FIELD, NO_REG };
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
	int reg = facts__copy_destination(f);

	return reg != NO_REG && f->signal->regs.value[reg] == value;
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

static bool began_as(const struct facts *f, u64 value)
{
	const struct link *link = f->provenance.links;

	return f->operand && f->is_page_fault && link->value.known && link->value.value == value;
}

/* The code has made -1 of null, as for `at = text - 1; while (*++at)` or text[length - 1]. */
static bool is_lowered_null(const struct facts *f)
{
	if (!began_as(f, 0) || !find_minus_one(f).found)
		return false;
	return f->address ? f->address == ~0ULL && f->provenance.links->expression :
			    f->operand->index == NO_REG;
}

/* Unoptimised C++ calls the library for an element, which subtracts from null out of sight. */
static bool is_before_empty_container(const struct facts *f)
{
	const struct link *link = f->provenance.links;

	return f->operand && f->is_page_fault && link->callee && link->value.known &&
	       -link->value.value - 1 < f->page_size && magnitude(f->address) <= f->page_size &&
	       cxx__gives_element(link->callee);
}

static bool is_from_mmap(const struct facts *f)
{
	const char *callee = f->provenance.links->callee;

	return callee && began_as(f, ~0ULL) && is_any_of(callee, LIST("mmap", "mmap64", "mremap"));
}

/* It has added to -1, as unoptimised code does for map[1]. */
static bool is_raised_minus_one(const struct facts *f)
{
	return began_as(f, ~0ULL) && f->provenance.links->expression && f->address < NULL_REACH &&
	       !find_minus_one(f).found && !copies_to(f, ~0ULL);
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

	if (!f->has_address || f->vma || is_lowered_null(f) || is_before_empty_container(f))
		return SUPPORT_NONE;
	finding->reg = addend.reg;
	if (is_raised_minus_one(f)) {
		finding->signs_as = CAUSE_null;
		return SUPPORT_SHOWN;
	}
	if (addend.found) {
		/* The byte before a null pointer is there too. */
		finding->likely = f->address == ~0ULL && f->operand->size == 1 && !is_from_mmap(f);
		return SUPPORT_SHOWN;
	}
	if (magnitude(f->address) < NULL_REACH && copies_to(f, ~0ULL)) {
		finding->reg = facts__copy_destination(f);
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

	finding->null.is_below = is_before_empty_container(f);
	if (finding->null.is_below || is_lowered_null(f)) {
		finding->null.reg = NO_REG;
		finding->null.seen = true;
		if (find_minus_one(f).found)
			finding->signs_as = CAUSE_error_pointer;
		return SUPPORT_SHOWN;
	}
	if (!f->is_page_fault || f->access == MAPPING_EXEC || find_minus_one(f).found ||
	    copies_to(f, ~0ULL) || is_raised_minus_one(f))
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

static struct text offset_text(u64 offset)
{
	if (!offset)
		return (struct text){};
	return (s64)offset < 0 ? textf(" minus 0x%llx", -offset) : textf(" plus 0x%llx", offset);
}

void word_error_pointer(struct wording *w)
{
	const struct facts *f = w->f;
	int reg = w->finding->reg;
	struct text sum = textf("-1%s", offset_text(f->address + 1).s);
	const char *advice = w->finding->likely ? "" : "; look for a result that is not checked";
	char *story __free = describe_bad_value(w, "-1");

	if (reg != NO_REG)
		sum = textf("%s%s, and %s is -1", register_name(f, reg),
			    offset_text(f->address + 1).s, register_name(f, reg));
	if (w->finding->likely)
		add_evidence(w, "The last byte of an empty array at null would look the same.");
	if (story) {
		add_evidence(w, "The access is a %s, which is %s.", access_text(f).s, sum.s);
		conclude(w, "Error pointer: %s. A failed mmap returns that%s.", story, advice);
		return;
	}
	conclude(w, "Error pointer: %s, which is %s, as a failed mmap returns%s.", access_text(f).s,
		 sum.s, advice);
}

void word_null_call(struct wording *w)
{
	char *story __free = describe_bad_value(w, "null");

	if (w->f->arrival == ARRIVED_BY_CALL)
		add_evidence(w, "%s holds the return address of the call.",
			     w->f->arch->link == NO_REG ? "The top of the stack" :
							  "The link register");
	if (story)
		conclude(w, "Null call: %s.", story);
	else
		conclude(w, "Null call: %s, through a function pointer that is null.",
			 access_text(w->f).s);
}

void word_null(struct wording *w)
{
	const struct facts *f = w->f;
	int reg = w->finding->null.reg;
	const struct link *link = finding__bad_value(w->finding, f);
	const char *value = link && link->null ? link->null : "null";
	bool is_below = w->finding->null.is_below;
	const char *why = is_below ? " An empty container gives that." : "";
	char *story __free = describe_bad_value(w, is_below ? "just below null" : value);

	if (story || reg == NO_REG || w->finding->likely)
		add_operand_registers(w);
	if (w->finding->likely && w->finding->null.seen)
		add_evidence(w, "An index of 0, with the other number as the pointer, "
				"would look the same.");
	if (story)
		conclude(w, "Null pointer: %s.%s", story, why);
	else if (reg != NO_REG)
		conclude(w, "Null pointer: %s, which is %s%s, and %s is null.", access_text(f).s,
			 register_name(f, reg), offset_text(f->address).s, register_name(f, reg));
	else if (w->finding->null.seen)
		conclude(w, "Null pointer: %s, which is null%s.%s", access_text(f).s,
			 offset_text(f->address).s, why);
	else
		conclude(w,
			 "Null pointer: %s, as for a field or an element at that offset from null; "
			 "or else a small number was used as a pointer.",
			 access_text(f).s);
}
