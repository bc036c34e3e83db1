// SPDX-License-Identifier: GPL-2.0-only
#include "code/slice/loads.h"

#include "code/slice/callee.h"

static bool is_in_binary(const struct slice *slice, const struct sum *address)
{
	if (!slice->is_fixed)
		return sum__factor(address, slice->bias) == 1;
	return !sum__factor(address, slice->cfa) && !sum__factor(address, slice->thread) &&
	       (u64)address->constant >= image__layout(slice->flow.image)->start;
}

char *slice__variable_of(const struct slice *slice, const struct node *load)
{
	const struct node *base = sum__base(&load->operand);
	struct image *image = slice->flow.image;
	u64 address = load->operand.constant;
	struct image_symbol symbol;

	if (!is_in_binary(slice, &load->operand)) {
		if (!base || base->kind != NODE_LOAD || !is_in_binary(slice, &base->operand) ||
		    image__symbol(image, base->operand.constant, &symbol))
			return NULL;
		address = image__own_target(image, base->operand.constant);
		if (!address)
			return image__import(image, base->operand.constant);
	} else if (load->operand.nr > !slice->is_fixed) {
		/* The constant of an index may lead into a neighbour. */
		return NULL;
	}
	return image__symbol(image, address, &symbol) ? xstrdup(symbol.name) : NULL;
}

bool slice__is_thread_local(const struct slice *slice, const struct node *load)
{
	const struct node *base = sum__base(&load->operand);
	char *callee __free = base && base->kind == NODE_RESULT ?
				      flow__callee_name(&slice->flow,
							flow__effect(&slice->flow, base->point)) :
				      NULL;

	return sum__factor(&load->operand, slice->thread) ||
	       (callee && !strcmp(callee, "__tls_get_addr"));
}

bool slice__may_store(struct slice *slice, u32 from, u32 to, const struct sum *address, u64 size)
{
	for (u32 at = from; at < to; at++) {
		struct sum stored;

		if (flow__effect(&slice->flow, at)->kind != EFFECT_STORE)
			continue;
		stored = slice__sum(slice, at);
		if (sum__base(&stored) != slice->cfa ||
		    (address && sum__base(address) == slice->cfa &&
		     (u64)stored.constant - address->constant < size))
			return true;
	}
	return from > to;
}

u64 slice__floor(const struct slice *slice, u32 load, u32 point, u64 sp)
{
	const struct flow *flow = &slice->flow;
	s64 then = flow->steps.at[load].sp, now = flow->steps.at[point].sp;
	s64 red_zone = flow->arch->red_zone;

	vec__for_each(step, &flow->steps)
		red_zone = step->effect.kind == EFFECT_CALL ? 0 : red_zone;
	if (then == NO_OFFSET || now == NO_OFFSET)
		return 0;
	/* If it takes no address in its frame, only the record at the top can be pointed to. */
	if (!slice->exposed.nr)
		return sp - now - 2 * WORD_SIZE;
	/* An epilogue may have been scheduled between the two. */
	return sp + min(then - now, 0) - red_zone;
}
