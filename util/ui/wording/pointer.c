// SPDX-License-Identifier: GPL-2.0-only
/* Words for a pointer, an index or a length whose value gives it away. */
#include "ui/wording/names.h"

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
	char *story __free = describe_bad_value(w, "-1");

	if (reg != NO_REG)
		sum = textf("%s%s, and %s is -1", register_name(f, reg),
			    offset_text(f->address + 1).s, register_name(f, reg));
	if (w->finding->likely)
		add_evidence(w, "The last byte of an empty array at null would look the same.");
	if (story) {
		add_evidence(w, "The access is a %s, which is %s.", access_text(f).s, sum.s);
		conclude(w,
			 "Error pointer: %s. A failed mmap returns that; "
			 "look for a result that is not checked.",
			 story);
		return;
	}
	conclude(w,
		 "Error pointer: %s, which is %s, as a failed mmap returns; "
		 "look for a result that is not checked.",
		 access_text(f).s, sum.s);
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
	char *story __free = describe_bad_value(w, "null");

	if (story || reg == NO_REG || w->finding->likely)
		add_operand_registers(w);
	if (w->finding->likely && w->finding->null.seen)
		add_evidence(w, "An index of 0, with the other number as the pointer, "
				"would look the same.");
	if (story)
		conclude(w, "Null pointer: %s.", story);
	else if (reg != NO_REG)
		conclude(w, "Null pointer: %s, which is %s%s, and %s is null.", access_text(f).s,
			 register_name(f, reg), offset_text(f->address).s, register_name(f, reg));
	else if (w->finding->null.seen)
		conclude(w, "Null pointer: %s, which is null%s.", access_text(f).s,
			 offset_text(f->address).s);
	else
		conclude(w,
			 "Null pointer: %s, as for a field or an element at that offset from null; "
			 "or else a small number was used as a pointer.",
			 access_text(f).s);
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
	char *name __free = name_in_passing(w);

	add_operand_registers(w);
	add_evidence(w, "%s", signs[w->finding->integer.sign]);
	conclude(w,
		 "Integer as pointer: %s, through the number %llu%s; "
		 "look for a wrong cast, union member or argument.",
		 access_text(w->f).s, w->finding->integer.value, name);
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
	conclude(w,
		 "Truncated pointer: %s, through the low 32 bits of 0x%llx in %s%s; look for a "
		 "pointer kept in an int.",
		 access_text(w->f).s, whole, where, name);
}

/* "4294967295, which is an unsigned -1". */
static struct text number_text(s64 number)
{
	bool has_wrapped = number == (u32)number && (s32)number < 0;

	return has_wrapped ? textf("%lld, which is an unsigned %d", number, (s32)number) :
			     textf("%lld", number);
}

void word_bad_index(struct wording *w)
{
	const struct indexing *indexing = &w->f->indexing;
	char *where __free = describe_vma(indexing->vma);
	bool is_whole = !indexing->nested && indexing->offset % indexing->scale == 0;
	u32 scale = is_whole ? indexing->scale : 1;
	bool in_bytes = scale == 1 && (w->f->operand->size > 1 || !is_whole);
	const char *unit = in_bytes ? "a byte offset" : "an index";
	const char *element = finding__expression(w->finding, w->f);
	struct text number = number_text(indexing->offset / scale);
	const struct provenance *provenance = &w->f->provenance;

	/* The types know better what is an element, and the code may have split the index. */
	if (element && provenance->index.known) {
		unit = "an index";
		number = number_text((s64)provenance->index.value);
	}

	add_evidence(w, "The pointer is 0x%llx.", indexing->pointer);
	if (scale > 1)
		add_evidence(w, "The index is multiplied by %u.", scale);
	if (element) {
		add_evidence(w, "It points into %s.", where);
		conclude(w, "Bad index: %s with %s of %s.", element, unit, number.s);
	} else {
		conclude(w, "Bad index: %s, through a pointer into %s with %s of %s.",
			 access_text(w->f).s, where, unit, number.s);
	}
}

void word_bad_length(struct wording *w)
{
	const struct facts *f = w->f;
	char *where __free = f->indexing.vma ? describe_vma(f->indexing.vma) : NULL;
	char *name __free = name_in_passing(w);

	if (where)
		add_evidence(w, "Its pointer, 0x%llx, is in %s.", f->indexing.pointer, where);
	else
		add_evidence(w, "It ran over the edge of a mapping.");
	conclude(w, "Bad length: %s, in a copy or fill with a length of %s%s%s.", access_text(f).s,
		 w->finding->length.exact ? "" : "about ",
		 number_text((s64)w->finding->length.value).s, name);
}
