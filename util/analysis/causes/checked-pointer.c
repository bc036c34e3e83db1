// SPDX-License-Identifier: GPL-2.0-only
/* The CPU has checked a pointer's tag or signature, and found it wrong. */
#include "analysis/causes/finding.h"
#include "analysis/causes/names.h"

#define TAG_OF(pointer) ((pointer) >> 56 & 15)

#define DEAD_FRAME_SEARCH (2 * KiB)

enum support rule_tag_mismatch(const struct facts *f, struct finding *finding __maybe_unused)
{
	enum trap_kind trap = f->signal->trap.kind;

	return trap == TRAP_TAG || trap == TRAP_EARLIER_TAG ? SUPPORT_DECISIVE : SUPPORT_NONE;
}

/* The return address as the function had loaded it, before its check; or 0. */
static u64 find_unchecked(const struct facts *f)
{
	u64 word;

	for (u64 at = f->sp - WORD_SIZE; f->sp - at < DEAD_FRAME_SEARCH; at -= WORD_SIZE) {
		if (memory__read_word(f->memory, at, &word) &&
		    !host__unsigned(&f->snapshot->host, word ^ f->ip))
			return word;
	}
	return 0;
}

/* Older CPUs do not trap on a failed check. They spoil the pointer, which fails when it is used. */
enum support rule_bad_signature(const struct facts *f, struct finding *finding)
{
	if (f->signal->trap.kind == TRAP_AUTHENTICATION)
		return SUPPORT_DECISIVE;
	if (!f->is_protection_fault || f->access != MAPPING_EXEC || !f->snapshot->host.code_bits)
		return SUPPORT_NONE;
	finding->unchecked = f->arrival == ARRIVED_BY_RETURN ? find_unchecked(f) : 0;
	/* No check has touched it. */
	if (finding->unchecked && finding->unchecked == f->signal->regs.value[f->arch->link])
		return SUPPORT_NONE;
	finding->likely = !finding->unchecked;
	return finding->unchecked || view__is_code(&f->view,
						   host__unsigned(&f->snapshot->host, f->address)) ?
		       SUPPORT_DECISIVE :
		       SUPPORT_NONE;
}

void word_tag_mismatch(struct wording *w)
{
	const struct facts *f = w->f;
	char *name __free = name_in_passing(w);

	if (!f->has_address) {
		conclude(w,
			 "Tag mismatch: some earlier access used a pointer whose tag is not that "
			 "of its memory. The check was asynchronous, so the stack is innocent; "
			 "make it synchronous to see which.");
		return;
	}
	add_operand_registers(w);
	conclude(
		w,
		"Tag mismatch: %s, through a pointer with the tag %llu%s, and the memory there has "
		"another; look for a use after free or an overflow.",
		access_text(f).s, TAG_OF(f->signal->trap.address), name);
}

void word_bad_signature(struct wording *w)
{
	const struct facts *f = w->f;
	u64 pointer = w->finding->unchecked;
	char *filling __free = describe_smashing(f, pointer, 0);

	if (!f->has_address)
		conclude(w, "Failed pointer authentication: `%s` found a wrong signature.",
			 f->insn.text);
	else if (pointer)
		conclude(w,
			 "Failed pointer authentication: the return address had been overwritten "
			 "with 0x%llx%s.",
			 pointer, filling);
	else
		conclude(w,
			 "Failed pointer authentication: %s, which is the address of code with its "
			 "top bits spoilt, as a failed check leaves it.",
			 access_text(f).s);
}
