// SPDX-License-Identifier: GPL-2.0-only
/* The pointer is good, and what was added to it is not. */
#include <signal.h>

#include "analysis/trail.h"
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
	struct edge edge = trail__edge(f, 0);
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
	if (trail__edge(f, 0).vma && (indexing->offset > 0 || trail__came_step_by_step(f)))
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
