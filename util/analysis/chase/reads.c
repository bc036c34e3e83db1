// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/chase/reads.h"

#include "code/slice/sliced-frame.h"

#define MAX_FRAMES_READ 4

/* An effect leaves out what a comparison reads, so this goes by the whole instruction. */
static bool reads_word(struct sliced_frame *m, u32 point, u64 word)
{
	const struct arch *arch = m->slice->flow.arch;
	const struct effect *effect = flow__effect(&m->slice->flow, point);
	u64 ip = effect->address + m->placed.bias;
	const struct operand *operand;
	struct registers regs = {};
	struct optional address;
	struct sum sum, index;
	u8 code[CODE_BYTES];
	struct insn insn;

	registers__set(&regs, arch->ip, ip);
	arch->decode(&insn, code, view__read_code(m->view, ip, code, sizeof(code)),
		     &(struct insn_context){ &regs });
	operand = insn.operands;
	if (!effect->length || !insn.nr_operands || operand->access != MAPPING_READ)
		return false;
	if (operand->base == NO_REG && operand->index == NO_REG)
		return operand->address == word;
	point = flow__point_at(&m->slice->flow, effect->address);
	index = slice__register(m->slice, point, operand->index);
	sum = sum__add(slice__register(m->slice, point, operand->base), &index,
		       max(operand->scale, 1));
	address = sliced_frame__evaluate(m, &sum, ROOT_BLOCK);
	return address.known && address.value + operand->displacement == word;
}

/* Whether the step surely ran on the way to where the frame is. */
static bool has_run(const struct sliced_frame *m, u32 point)
{
	const struct flow *flow = &m->slice->flow;
	u32 block = flow->steps.at[point].block, here = flow->steps.at[m->point].block;

	return block == here ? point < m->point : flow__dominates(flow, block, here);
}

/* Whether a branch follows the read, and only one of its ways leads to where the frame is. */
static bool is_tested(const struct sliced_frame *m, u32 read)
{
	const struct flow *flow = &m->slice->flow;
	const struct block *block = &flow->blocks.at[flow->steps.at[read].block];

	for (u32 at = read; at < block->end; at++) {
		if (flow__effect(flow, at)->kind == EFFECT_CALL ||
		    flow__effect(flow, at)->kind == EFFECT_STORE)
			return false;
	}
	vec__for_each(next, &block->to) {
		if (block->to.nr == 2 && flow->blocks.at[*next].from.nr == 1 &&
		    flow__dominates(flow, *next, flow->steps.at[m->point].block))
			return true;
	}
	return false;
}

/* Whether what was read has served as a pointer, without a fault. */
static bool is_gone_through(const struct sliced_frame *m, u32 read)
{
	for (u32 at = 0; at < m->slice->flow.steps.nr; at++) {
		const struct effect *effect = flow__effect(&m->slice->flow, at);
		const struct node *base;
		struct sum pointer;

		if (!effect->in_memory || !has_run(m, at))
			continue;
		pointer = slice__register(m->slice, at, effect->base);
		base = sum__base(&pointer);
		if (base && base->kind == NODE_LOAD && base->point == read)
			return true;
	}
	return false;
}

bool facts__show_earlier_use(const struct facts *f, u64 address)
{
	size_t nr_reads = 0;
	bool is_used = false;

	for (size_t i = 0; i < min(f->stack->frames.nr, MAX_FRAMES_READ); i++) {
		struct sliced_frame *m __cleanup(sliced_frame__delete) =
			sliced_frame__new(&f->view, f->stack, &f->stack->frames.at[i]);

		for (u32 at = 0; m && at < m->slice->flow.steps.nr; at++) {
			if ((at != m->point && !has_run(m, at)) || !reads_word(m, at, address))
				continue;
			nr_reads++;
			is_used = is_used || is_tested(m, at) || is_gone_through(m, at);
		}
	}
	return nr_reads > 1 && is_used;
}
