// SPDX-License-Identifier: GPL-2.0-only
/* The pointer's value is a number, a text or half of an address. */
#include "analysis/causes/finding.h"
#include "analysis/causes/names.h"
#include "model/patterns.h"
#include "runtimes/frames.h"

/* Up to this much mapped, a chance match of the low 32 bits is unlikely. */
#define SPARSE_SPACE (256 * MiB)
#define STACK_SEARCH (2 * KiB)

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

	if (!base || base >= LEAST_POINTER || f->indexing.vma || facts__pointer(f) != base)
		return NUMBER_NO_SIGN;
	if (f->derivation.kind == DERIVED_NARROW)
		return NUMBER_WAS_NARROW;
	if (f->derivation.kind == DERIVED_LOADED)
		return NUMBER_WAS_LOADED;
	return base < NULL_REACH && !f->derivation.kind && is_misaligned_scalar(f) ?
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
	else if (f->passed_number && f->passed_number < LEAST_POINTER)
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
	    (f->snapshot->process.flags & PROCESS_MAPS_THINNED))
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

	if (!leads_nowhere || !fits_in_half || (f->snapshot->process.flags & PROCESS_COMPAT))
		return SUPPORT_NONE;
	finding->truncated.still_held = facts__find_held(f, STACK_SEARCH, is_whole_form, pointer,
							 whole);
	if (finding->truncated.still_held)
		return SUPPORT_SHOWN;
	*whole = guess_whole_form(f, pointer);
	finding->likely = true;
	return *whole ? SUPPORT_FITS : SUPPORT_NONE;
}

void word_integer(struct wording *w)
{
	static const char *const signs[] = {
		[NUMBER_WAS_NARROW] = "It was made from a number narrower than a pointer.",
		[NUMBER_WAS_LOADED] = "It was loaded from memory as it is. A field's address that "
				      "was taken from null and stored would look the same.",
		[NUMBER_WAS_PASSED] = "The program's last call passed that number as a constant "
				      "or an int.",
		[NUMBER_WAS_CALLED] = "No function lies at so low an address.",
		[NUMBER_IS_MISALIGNED] = "The address is misaligned for the access, "
					 "so it is hardly null plus a field.",
	};
	enum number_sign sign = w->finding->integer.sign;
	char *name __free = name_in_passing(w);

	add_operand_registers(w);
	add_evidence(w, "%s", signs[sign]);
	/* A number that was only loaded may have come there in any way. */
	conclude(w, "Integer as pointer: %s, through the number %llu%s%s.", access_text(w->f).s,
		 w->finding->integer.value, name,
		 sign == NUMBER_WAS_NARROW ? "; look for where it was converted" :
		 sign == NUMBER_WAS_PASSED ? "; check the arguments of the call" :
					     "");
}

void word_noncanonical(struct wording *w)
{
	struct text pattern = pattern_text(facts__pointer(w->f));
	char *whence __free = describe_whence(w);

	add_operand_registers(w);
	if (pattern.s[0])
		conclude(w, "Non-canonical pointer: %s, which cannot be an address; %s is %s.",
			 access_text(w->f).s,
			 finding__expression(w->finding, w->f) ?: "the pointer", pattern.s);
	else
		conclude(w, "Non-canonical pointer: %s, which cannot be an address; %s.",
			 access_text(w->f).s,
			 whence ?: "nothing recorded says where the value came from");
}

void word_truncated(struct wording *w)
{
	u64 whole = w->finding->truncated.whole;
	char *where __free = describe_vma(space__vma_at(w->f->space, whole));
	char *name __free = name_in_passing(w);

	if (w->finding->truncated.still_held)
		add_evidence(w, "The whole pointer is still in a register or on the stack.");
	else
		add_evidence(w, "So little is mapped that such a match is hardly chance.");
	conclude(w, "Truncated pointer: %s, through the low 32 bits of 0x%llx in %s%s%s.",
		 access_text(w->f).s, whole, where, name,
		 w->finding->truncated.still_held || w->f->derivation.kind == DERIVED_NARROW ?
			 "; look for a pointer kept in an int" :
			 "");
}
