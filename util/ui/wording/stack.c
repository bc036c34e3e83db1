// SPDX-License-Identifier: GPL-2.0-only
/* Words for a stack that has run out, and for a bad return address. */
#include "ui/terms.h"
#include "ui/wording/phrases.h"

/* "the 8 MiB stack". The size of a fiber's is not known: its mapping may hold much else. */
static struct text stack_text(const struct finding *finding)
{
	struct text size = size_text(finding->overflow.end - finding->overflow.start);

	if (finding->overflow.kind == STACK_OF_FIBER)
		return textf("a stack that is not the thread's own");
	return textf("the %s %sstack", size.s,
		     finding->overflow.kind == STACK_ALTERNATE ? "alternate signal " : "");
}

void word_stack_overflow(struct wording *w)
{
	const typeof(w->finding->overflow) *overflow = &w->finding->overflow;
	const struct facts *f = w->f;
	const char *sp = register_name(f, f->arch->sp);
	char *name __free = overflow->recursion ? frame__label(overflow->recursion) : NULL;

	add_evidence(w,
		     "The stack ends at 0x%llx%s; %s is 0x%llx, and the %s is %s below the stack.",
		     overflow->start, f->guarded ? ", in a guard region" : "", sp, f->sp,
		     access__name(f->access), size_text(overflow->start - f->address).s);
	if (name)
		conclude(w, "Stack overflow: recursion through %s used up %s.", name,
			 stack_text(w->finding).s);
	else if (overflow->big_frame)
		conclude(w,
			 "Stack overflow: one big frame (a large local array, or alloca) "
			 "takes %s or more.",
			 size_text(overflow->big_frame).s);
	else
		conclude(w, "Stack overflow: %s is used up.", stack_text(w->finding).s);
}

void word_smashed_return(struct wording *w)
{
	const struct facts *f = w->f;
	struct text pattern = pattern_text(f->address);

	if (!f->has_address) {
		conclude(w,
			 "Smashed return address: `%s` was refused, so the address on the stack is "
			 "invalid; look for an overflow of a local array.",
			 f->insn.text);
		return;
	}
	if (f->arch->link != NO_REG)
		add_evidence(w, "The return address is in %s.", register_name(f, f->arch->link));
	else
		add_evidence(w, "The return address was at 0x%llx.",
			     f->address == f->ip ? f->sp - WORD_SIZE : f->sp);
	conclude(w,
		 "Smashed return address: return to 0x%llx%s%s; look for an overflow of a local "
		 "array.",
		 f->address, pattern.s[0] ? ", which is " : "", pattern.s);
}
