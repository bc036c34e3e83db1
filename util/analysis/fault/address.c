// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fault/address.h"

#include "analysis/fault/derivation.h"
#include "runtimes/frames.h"

/* A stripped libc has no names for its copy and fill. */
static bool is_in_copy(const struct facts *f)
{
	const struct frame *frame = f->stack->frames.at;

	if (f->insn.kind == INSN_BLOCK_MOVE)
		return true;
	if (frame->own_name)
		return libc__length_argument(frame->function) && frame__is_runtime(frame);
	return module__is_libc(frame->module) && f->insn.kind == INSN_VECTOR_MOVE &&
	       (!frame->function || libc__length_argument(frame->function));
}

static bool try_indexing(struct facts *f, u64 pointer, struct term index)
{
	const struct vma *vma = space__vma_at(f->space, pointer);

	if (!vma || !prot__permits(vma->flags, f->access) || vma == f->guarded)
		return false;
	f->indexing = (struct indexing){ vma, pointer, (s64)index.value, max(index.scale, 1U) };
	return true;
}

static bool try_either(struct facts *f, struct term first, struct term second)
{
	return (first.scale == 1 && try_indexing(f, first.value, second)) ||
	       (second.scale == 1 && try_indexing(f, second.value, first));
}

/* Looks for a good pointer in the operand, or in the code that computed its base. */
static void find_indexing(struct facts *f)
{
	const struct operand *operand = f->operand;
	struct term both = { f->base.value + f->index.value, max(f->base.scale, f->index.scale) };

	/* Code that is not PIE has a global array's address as the displacement. */
	if (try_either(f, f->base, f->index) || try_indexing(f, operand->displacement, both))
		return;
	/* A block move has advanced its registers since the code before it set them. */
	if (!f->base.value || f->insn.kind == INSN_BLOCK_MOVE)
		return;
	f->derivation = derivation__of(&f->view, f->stack, operand->base);
	if (f->derivation.kind != DERIVED_SUM ||
	    !try_either(f, f->derivation.terms[0], f->derivation.terms[1]) || !f->index.value)
		return;
	f->indexing.offset += (s64)f->index.value;
	f->indexing.nested = true;
}

static void find_scale(const struct facts *f, int reg, struct term *term)
{
	if (reg != NO_REG && !space__vma_at(f->space, f->signal->regs.value[reg]))
		term->scale *= derivation__scale(&f->view, f->stack, reg);
}

/* The pointer as a string function got it, before it rounded it down. */
static u64 unrounded_pointer(const struct facts *f)
{
	u64 pointer = facts__pointer(f);

	if (f->operand->size <= WORD_SIZE || pointer % f->operand->size)
		return pointer;
	register_list__for_each(reg, &f->arch->string_starts) {
		u64 value = f->signal->regs.value[*reg];

		if (value > pointer && value - pointer < WIDEST_VECTOR)
			return value;
	}
	return pointer;
}

static bool is_unexplained(const struct facts *f)
{
	return !f->vma && !f->indexing.vma && !f->derivation.kind;
}

static void find_passed_number(struct facts *f)
{
	u64 pointer = unrounded_pointer(f);

	/* A copy's length is a number too, and may well equal a field's offset. */
	if (!pointer || pointer != (u32)pointer || !is_unexplained(f) || f->in_copy)
		return;
	if (derivation__is_number_passed(&f->view, f->stack, pointer))
		f->passed_number = pointer;
}

void address__take_apart(struct facts *f)
{
	const struct operand *operand = f->operand;

	f->in_copy = is_in_copy(f);
	f->base = (struct term){ operand->base == NO_REG ? 0 : operand->base_value, 1 };
	f->index = (struct term){ 0, 1 };
	if (operand->index != NO_REG) {
		f->index.scale = max(operand->scale, 1);
		f->index.value = operand->index_value * f->index.scale;
	}
	if (f->snapshot->process.flags & PROCESS_COMPAT)
		return;
	if (operand->index != NO_REG) {
		find_scale(f, operand->base, &f->base);
		find_scale(f, operand->index, &f->index);
	}
	find_indexing(f);
	find_passed_number(f);
}
