// SPDX-License-Identifier: GPL-2.0-only
/* The pointer is good, and what was added to it is not. */
#include <signal.h>

#include "analysis/causes/names.h"
#include "analysis/fault/history.h"
#include "runtimes/frames.h"

/* A length from here on is a negative number, of 32 bits or of 64. */
#define ABSURD_LENGTH (2 * GiB)
/* Two unrelated pointers are this far apart, and compilers do add the difference to one. */
#define POINTER_DISTANCE (1ULL << 40)

static bool failed_for_address(const struct facts *f)
{
	if (f->is_page_fault)
		return f->signal->signo == SIGSEGV && f->access != MAPPING_EXEC && !f->guarded;
	return f->is_protection_fault && f->operand && !f->arch->is_canonical(f->address);
}

static bool is_absurd_length(const struct facts *f, u64 length, const struct vma *vma)
{
	bool is_negative = magnitude(length) < ABSURD_LENGTH && (s64)length < 0;

	return (is_negative || (length >= ABSURD_LENGTH && length < POINTER_DISTANCE)) &&
	       length > vma->end - vma->start && !space__vma_at(f->space, length);
}

enum support rule_bad_length(const struct facts *f, struct finding *finding)
{
	struct edge edge = history__edge(f, 0);
	u64 lengths[MAX_COPY_GUESSES];
	size_t nr;

	if (!failed_for_address(f) || !f->in_copy)
		return SUPPORT_NONE;
	/* A copy may well begin at its far end. */
	if (f->indexing.vma && f->indexing.offset && !edge.vma &&
	    magnitude(f->indexing.offset) < POINTER_DISTANCE) {
		finding->length.value = f->indexing.offset;
		finding->length.exact = true;
		finding->likely = !is_absurd_length(f, f->indexing.offset, f->indexing.vma);
		return finding->likely ? SUPPORT_FITS : SUPPORT_SHOWN;
	}
	if (!edge.vma && f->below && f->address == f->below->end)
		edge.vma = f->below;
	nr = edge.vma ? f->arch->guess_copy_length(&f->insn, &f->signal->regs, lengths) : 0;
	for (size_t i = 0; i < nr; i++) {
		finding->length.value = lengths[i];
		finding->likely = f->insn.kind != INSN_BLOCK_MOVE;
		if (is_absurd_length(f, lengths[i], edge.vma))
			return SUPPORT_SHOWN;
	}
	return SUPPORT_NONE;
}

enum support rule_bad_index(const struct facts *f, struct finding *finding)
{
	const struct indexing *indexing = &f->indexing;
	bool is_scaled = indexing->scale > 1;

	if (!failed_for_address(f) || !indexing->vma || !indexing->offset ||
	    vma__contains(indexing->vma, f->address) || f->in_copy)
		return SUPPORT_NONE;
	/* An index that only just leaves its mapping has merely run out of it. */
	if (history__edge(f, 0).vma && (indexing->offset > 0 || history__came_step_by_step(f)))
		return SUPPORT_NONE;
	if (!is_scaled &&
	    (magnitude(indexing->offset) >= POINTER_DISTANCE || f->address < NULL_REACH ||
	     module__is_libc(f->stack->frames.at[0].module)))
		return SUPPORT_NONE;
	/* With a plausible index, the block may as well have been too small, or partly gone. */
	finding->likely = indexing->offset > 0 && (u64)indexing->offset / indexing->scale < 2 * GiB;
	/* A wide access at an offset that was never scaled may step through two arrays at once. */
	finding->likely |= !is_scaled && f->operand->size > 1;
	return SUPPORT_FITS;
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
