// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/causes/phrases.h"

#include "model/patterns.h"

struct text access_text(const struct facts *f)
{
	const char *verb = f->access == MAPPING_WRITE ? "write to" :
			   f->access		      ? "read of" :
							"access to";

	/* With no branch at all, the thread may have run off the end of the code. */
	if (f->access == MAPPING_EXEC && vma__allows(f->below, MAPPING_EXEC) &&
	    f->address == f->below->end)
		verb = "fetch of code at";
	else if (f->access == MAPPING_EXEC && f->arrival == ARRIVED_UNKNOWN)
		verb = "jump to";
	else if (f->access == MAPPING_EXEC)
		verb = f->arrival == ARRIVED_BY_CALL ? "call to" : "return to";
	return textf("%s 0x%llx", verb, f->address);
}

struct text actor_text(const struct facts *f, const struct map_change *change)
{
	if (change->flags & CHANGE_INHERITED)
		return textf("its parent %s[%u]", change->comm, change->tid);
	if (change->tid == f->thread->tid)
		return textf("this same thread");
	return textf("thread %s[%u]", change->comm, change->tid);
}

struct text age_text(const struct facts *f, const struct map_change *change)
{
	const struct page_fault *fault = delivery__own_fault(f->signal);

	/* In a close race, the fault begins first and loses the lock. */
	return duration_text((fault && fault->tai > change->tai ? fault->tai : f->signal->tai) -
			     change->tai);
}

static struct text poison_text(u32 poison)
{
	static const char *const uses[256] = {
		[0x5a] = "as jemalloc puts in freed memory",
		[0xa5] = "as jemalloc puts in new memory",
		[0x6b] = "a fill for freed memory",
		[0xdd] = "a fill for freed memory",
		[0xcd] = "a fill for uninitialised memory",
		[0xaa] = "clang's fill for unset variables",
		[0xfe] = "gcc's fill for unset variables",
		[0xbe] = "ASan's fill for new memory",
		[0xe5] = "Firefox's fill for freed memory",
	};
	u8 byte = poison;

	if (poison == byte * 0x01010101U && uses[byte])
		return textf("%#x poison, %s", byte, uses[byte]);
	return textf("the %#x poison", poison);
}

struct text pattern_text(u64 value)
{
	struct pattern pattern = pattern__of(value);

	switch (pattern.kind) {
	case PATTERN_POISON:
		return poison_text(pattern.poison);
	case PATTERN_TEXT:
		return textf("the text \"%.8s\"", (const char *)&value);
	case PATTERN_REPEATED_BYTE:
		return textf("the byte %#x repeated, as by a fill or poison", (u8)value);
	default:
		return (struct text){};
	}
}

char *describe_vma(const struct vma *vma)
{
	if (vma->flags & MAPPING_HEAP)
		return xstrdup("the heap");
	if (vma->flags & MAPPING_STACK)
		return xstrdup("the main stack");
	if (vma->flags & (MAPPING_FILE | MAPPING_VDSO))
		return xstrdup(path__base(vma__name(vma)));
	return xasprintf("an anonymous mapping of %s", size_text(vma->end - vma->start).s);
}

char *describe_symbol(const struct facts *f)
{
	if (!f->symbol)
		return xstrdup("");
	return f->symbol_offset ? xasprintf(" (%s+0x%llx)", f->symbol, f->symbol_offset) :
				  xasprintf(" (%s)", f->symbol);
}

char *describe_smashing(const struct facts *f, u64 value, u64 slot)
{
	const char *advice = "look for an overflow of a local array";
	u64 length = slot ? facts__text_before(f, slot, MAX_TEXT_RUN) : 0;
	struct text pattern = pattern_text(value);

	if (*pattern.s)
		return xasprintf(", which is %s; %s", pattern.s, advice);
	if (length >= WORD_SIZE)
		return xasprintf(", which %s of text lead up to; %s", size_text(length).s, advice);
	if (slot && value && memory__word(f->memory, slot - WORD_SIZE) == value)
		return xasprintf(", which the word before it has too; %s", advice);
	return xstrdup("");
}

void add_operand_registers(struct wording *w)
{
	const struct operand *operand = w->f->operand;

	if (operand && operand->base != NO_REG)
		add_evidence(w, "The base register, %s, holds 0x%llx.",
			     register_name(w->f, operand->base), operand->base_value);
	if (operand && operand->index != NO_REG)
		add_evidence(w, "The index register, %s, holds 0x%llx.",
			     register_name(w->f, operand->index), operand->index_value);
}
