/* SPDX-License-Identifier: GPL-2.0-only */
/* Plans the memory that explains a signal: its stack, its operands, and an abort's message. */
#ifndef SEGVMON_OPERANDS_BPF_H
#define SEGVMON_OPERANDS_BPF_H

#include "handlers.bpf.h"
#include "mappings.bpf.h"

#define POINTER_WINDOW	 256
#define POINTER_LOOKBACK 32
#define ABORT_MESSAGE	 1024
#define ABORT_FAULTS	 16
#define MAX_PREFIX	 5
#define DEAD_FRAME	 2048

__noinline int read_code(struct signal *signal)
{
	u64 ip, size = CODE_BYTES;

	if (!signal)
		return 0;
	ip = signal->regs.r[REG_IP];
	if (bpf_probe_read_user(signal->code_bytes, CODE_BYTES, (void *)ip)) {
		size = -ip & (CODE_BYTES - 1);
		if (bpf_probe_read_user(signal->code_bytes, size, (void *)ip))
			size = 0;
	}
	signal->code_len = size;
	return 0;
}

/* Asks for the memory that explains @signal, and marks the mappings that do. */
static __always_inline int plan_signal(struct plan *plan, struct walk *walk, struct signal *signal,
				       u32 level)
{
	u64 sp, top, below = RED_ZONE;

	if (!plan || !signal)
		return 0;
	read_code(signal);
	sp = signal->regs.r[REG_SP];
	plan->points[2 * level % MAX_POINTS] = sp;
	plan->points[(2 * level + 1) % MAX_POINTS] = signal->trap_details[DETAIL_ADDRESS];
	if (signal->flags & SIGNAL_TO_ALTSTACK) {
		top = frame_top(signal);
		plan_window(plan, top - config.sigframe_size, config.sigframe_size);
	} else if (signal->flags & SIGNAL_HAS_HANDLER) {
		below += config.sigframe_size;
	}
	/* After a return to nowhere, what is left of the frame tells who returned. */
	if (!signal->code_len || signal->trap_details[DETAIL_ADDRESS] == signal->regs.r[REG_IP])
		below += DEAD_FRAME;
	if (level == 0 || level == MAX_OPEN)
		plan->deep = plan->nr_ranges;
	plan_stack(plan, walk, sp, below, config.stack_size);
	/* A huge frame puts its callers out of reach, but it has a frame pointer as a rule. */
	if (signal->regs.r[REG_FP] > sp + config.stack_size / 2)
		plan_window(plan, signal->regs.r[REG_FP], config.stack_size / 2);
	return 0;
}

__noinline int plan_pointee(struct plan *plan, struct walk *walk, u64 pointer)
{
	struct vm_area_struct *vma;

	if (!walk || pointer < PIECE_BYTES || pointer >= USER_ADDR_LIMIT ||
	    find_vma(&walk->lookup, current_mm(), pointer))
		return 0;
	vma = (void *)walk->lookup.vma;
	if (!vma || is_hands_off(read_word(vma, vm_flags)))
		return 0;
	return plan_window(plan, pointer - POINTER_LOOKBACK, POINTER_WINDOW);
}

/* What the registers point to: a divisor, a function pointer, a poisoned object. */
__noinline int plan_operands(struct plan *plan, struct walk *walk, struct signal *signal)
{
	if (!plan || !signal || signal->code <= 0)
		return 0;
	for (int i = 1; i <= MAX_PREFIX; i++)
		plan_window(plan, arch_guess_operand(signal, i), 2 * sizeof(u64));
	for (int i = 0; i < NR_GPRS; i++)
		plan_pointee(plan, walk, signal->regs.r[i]);
	return 0;
}

/* glibc maps pages for its last words, and starts them with their size. */
__noinline int plan_abort_page(struct plan *plan, u64 address)
{
	u32 size = 0;

	address &= ~(PAGE_BYTES - 1);
	bpf_probe_read_user(&size, sizeof(size), (void *)address);
	if (size && size % PAGE_BYTES == 0 && size <= 16 * PAGE_BYTES)
		plan_range(plan, address, address + ABORT_MESSAGE, ABORT_MESSAGE);
	return 0;
}

struct abort_search {
	struct plan *plan;
	struct walk *walk;
};

static long abort_search_step(u32 i, struct abort_search *search)
{
	const struct mapping *mapping = &search->walk->found.mapping;
	int found = walk_step(search->walk);

	if (found > 0 && mapping->flags == (MAPPING_READ | MAPPING_WRITE | MAPPING_WRITTEN))
		plan_abort_page(search->plan, mapping->start);
	return stop_if(found < 0);
}

/* With no faults to go by, try the start of each anonymous mapping: the newest is lowest. */
__noinline int search_abort_message(struct plan *plan, struct walk *walk)
{
	struct abort_search search = { plan, walk };

	if (!plan || !walk)
		return 0;
	walk_begin(walk, 0, USER_ADDR_LIMIT);
	bpf_loop(2 * ALL_MAPPINGS, abort_search_step, &search, 0);
	return 0;
}

__noinline int plan_abort_message(struct plan *plan, struct fault_ring *ring, u64 nr_faults)
{
	if (!ring)
		return 0;
	for (u32 i = 1; i <= ABORT_FAULTS; i++) {
		const struct fault *fault = &ring->faults[(nr_faults - i) % FAULT_RING];

		opaque(nr_faults);
		if (i > nr_faults)
			break;
		if ((fault->err & FAULT_WRITE) && fault->address % PAGE_BYTES < sizeof(u64))
			plan_abort_page(plan, fault->address);
	}
	return 0;
}

#endif
