/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Plans a copy of the C++ exception that an aborting thread may be handling. The runtime keeps
 * a pointer to it in thread-local storage, and its frames hold one too; runtimes/cxx.c has the
 * layout, and decides.
 */
#ifndef SEGVMON_BPF_SKEL_EXCEPTION_BPF_H
#define SEGVMON_BPF_SKEL_EXCEPTION_BPF_H

#include "../runtimes/cxx-abi.h"
#include "memory.bpf.h"

#define THROWER_FRAMES 3072 /* bytes of stack, from abort() to the throw */
#define OBJECT_BYTES   32
#define MAX_EXCEPTIONS 3
#define RANGES_OF_EACH 7

/* @unwind is an exception's _Unwind_Exception. The pointers that are not valid cost nothing. */
__noinline int plan_exception(struct plan *plan, u64 unwind, u64 class)
{
	u64 object = unwind + CXX_UNWIND_SIZE, type;

	if (cxx_is_dependent(class)) {
		plan_bytes(plan, unwind - CXX_HEADER_SIZE, CXX_HEADER_SIZE + CXX_UNWIND_SIZE);
		object = user_word(unwind - cxx_primary_offset(class));
	}
	plan_bytes(plan, object - CXX_UNWIND_SIZE - CXX_HEADER_SIZE,
		   CXX_HEADER_SIZE + CXX_UNWIND_SIZE + OBJECT_BYTES);
	type = user_word(object - CXX_UNWIND_SIZE - CXX_TYPE_OFFSET);
	plan_bytes(plan, type, 2 * sizeof(u64));
	plan_bytes(plan, user_word(type + sizeof(u64)), CXX_MAX_NAME);
	plan_bytes(plan, user_word(object), CXX_MAX_MESSAGE);
	return plan_bytes(plan, user_word(object + sizeof(u64)) - CXX_STRING_HEADER,
			  CXX_STRING_HEADER + CXX_MAX_MESSAGE);
}

/* Plans any exception that the word at @slot points to. Returns whether @slot is readable. */
__noinline int try_exception_at(struct plan *plan, u64 slot)
{
	const u32 offsets[] = CXX_POINTER_OFFSETS;
	u64 pointer;

	if (!plan || bpf_probe_read_user(&pointer, sizeof(pointer), (void *)slot))
		return false;
	if (pointer % 16 || !is_user_pointer(pointer) ||
	    plan->nr_ranges >= MAX_EXCEPTIONS * RANGES_OF_EACH)
		return true;
#pragma unroll
	for (u32 i = 0; i < sizeof(offsets) / sizeof(*offsets); i++) {
		u64 class;

		if (bpf_probe_read_user(&class, sizeof(class), (void *)(pointer + offsets[i])))
			break;
		if (!cxx_is_exception(class))
			continue;
		plan_bytes(plan, slot, sizeof(u64));
		plan_exception(plan, pointer + offsets[i], class);
		break;
	}
	return true;
}

struct exception_scan {
	struct plan *plan;
	u64 start, step;
};

static long exception_step(u32 i, struct exception_scan *scan)
{
	return stop_if(!try_exception_at(scan->plan, scan->start + i * scan->step));
}

/* @sp is where the thread aborted. */
__noinline int plan_exceptions(struct plan *plan, u64 sp)
{
	u64 locals = arch_thread_pointer(bpf_get_current_task_btf());
	struct exception_scan own = { plan, locals + LOCALS_STEP, LOCALS_STEP };
	struct exception_scan up = { plan, sp & -sizeof(u64), sizeof(u64) };

	bpf_loop(CXX_LOCALS_SEARCH / sizeof(u64), exception_step, &own, 0);
	bpf_loop(THROWER_FRAMES / sizeof(u64), exception_step, &up, 0);
	return 0;
}

#endif
