// SPDX-License-Identifier: GPL-2.0-only
/* Words for a pointer whose tag or signature the CPU found wrong. */
#include "ui/wording/names.h"

#define TAG_OF(pointer) ((pointer) >> 56 & 15)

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
	struct text pattern = pattern_text(pointer);

	if (!f->has_address)
		conclude(w,
			 "Failed pointer authentication: `%s` found a wrong signature; "
			 "if it checks a return address, look for an overflow of a local array.",
			 f->insn.text);
	else if (pointer)
		conclude(w,
			 "Failed pointer authentication: the return address had been overwritten "
			 "with 0x%llx%s%s; look for an overflow of a local array.",
			 pointer, pattern.s[0] ? ", which is " : "", pattern.s);
	else
		conclude(w,
			 "Failed pointer authentication: %s, which is the address of code with its "
			 "top bits spoilt, as a failed check leaves it.",
			 access_text(f).s);
}
