/* SPDX-License-Identifier: GPL-2.0-only */
/* When a burst has filled the ring for evidence, saves enough of a stack to tell the bug. */
#ifndef SEGVMON_STACK_TOP_BPF_H
#define SEGVMON_STACK_TOP_BPF_H

#include "operands.bpf.h"

/* Enough to get out of abort(), and little enough for the spare ring to outlast the crashes'. */
#define STACK_TOP_BYTES 1536

__noinline int push_spare_piece(struct outbox *out, struct plan *plan)
{
	int piece = copy_next_piece(out, plan);
	u64 size;

	if (!out || piece <= 0)
		return 0;
	size = seal_evidence(out, SECTION_MEMORY, sizeof(struct memory_head) + piece);
	opaque(size);
	if (size <= sizeof(out->sample) + sizeof(out->bytes))
		bpf_ringbuf_output(&spare_ring, &out->sample, size, 0);
	return 0;
}

/* Call it once the plan has been pushed. */
static __always_inline void push_stack_top(struct outbox *out, struct plan *plan)
{
	u64 sp = plan->points[0] ?: plan->points[2 * MAX_OPEN % MAX_POINTS];

	if (!out->shed || !config.stack_size)
		return;
	plan->next = plan->nr_ranges;
	plan_range(plan, sp, sp + STACK_TOP_BYTES, config.stack_size);
	/* It may lie on two pages. */
	push_spare_piece(out, plan);
	push_spare_piece(out, plan);
}

#endif
