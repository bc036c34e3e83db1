/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Go's handler makes a fault look like a call of runtime.sigpanic, and returns. The panic may
 * then move to another thread and another stack before it is recovered, or ends the process.
 * So each goroutine's last fault is kept, and leads the crash if that call is still open when
 * the runtime gives up.
 */
#ifndef SEGVMON_BPF_SKEL_GO_BPF_H
#define SEGVMON_BPF_SKEL_GO_BPF_H

#include "../runtimes/go/layout.h"
#include "handlers.bpf.h"
#include "scratch.bpf.h"

#define MAX_GO_FAULTS	16
#define MAX_PANIC_DEPTH 256 /* frames between the fault and the end */
#define NO_GO_FAULT	(-1)

struct go_fault {
	u64 goroutine;
	u64 stack_top; /* as it was then */
	struct signal signal;
	struct fault fault; /* the thread's last */
};

struct go_faults {
	u64 next;
	struct go_fault slots[MAX_GO_FAULTS];
};

DEFINE_STORAGE(go_faults, struct go_faults);

/* The runtime's m for the thread that @g runs on, or 0 if @g is no running goroutine. */
__noinline u64 go_machine_of(u64 g)
{
	u64 m = is_user_pointer(g) ? user_word(g + GO_G_MACHINE) : 0;
	u64 g0 = is_user_pointer(m) ? user_word(m + GO_M_SYSTEM) : 0;

	return is_user_pointer(g0) && user_word(g0 + GO_G_MACHINE) == m ? m : 0;
}

static __always_inline bool go_stack_has(u64 g, u64 sp)
{
	return user_word(g + GO_G_STACK_LOW) <= sp && sp < user_word(g + GO_G_STACK_TOP);
}

/* The g that the current thread, with @regs, is running; else 0. Go always has a signal stack. */
__noinline u64 go_running(struct regs *regs)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u64 g;

	if (!regs || !task->sas_ss_size || arch_is_compat(regs))
		return 0;
	g = regs->r[REG_GOROUTINE];
	if (go_machine_of(g))
		return g;
	/* Assembly and C may use the register for something else. */
	g = user_word(arch_thread_pointer(task) + GO_THREAD_GOROUTINE);
	return go_machine_of(g) ? g : 0;
}

/* The slot that has @g; else the next whose goroutine is not in a panic. */
__noinline u64 go_pick_slot(struct go_faults *faults, u64 g)
{
	u64 nr = 0;

	if (!faults)
		return 0;
	for (u32 i = 0; i < MAX_GO_FAULTS; i++) {
		if (faults->slots[i].goroutine == g)
			return i;
	}
	for (u32 i = 0; i < MAX_GO_FAULTS; i++) {
		nr = __sync_fetch_and_add(&faults->next, 1) % MAX_GO_FAULTS;
		g = faults->slots[nr].goroutine;
		if (!g || !user_word(g + GO_G_PANIC))
			break;
	}
	return nr;
}

/* With no helper call, since a flood of handled signals asks this each time. */
static __always_inline bool may_be_go_fault(const struct thread_state *thread,
					    const struct signal *signal)
{
	return signal->code > 0 && (signal->flags & SIGNAL_TO_ALTSTACK) &&
	       !(thread->is_not_go && (signal->flags & SIGNAL_SITE_SEEN));
}

__noinline int note_go_fault(struct context *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = storage_find(&threads, task);
	struct go_faults *faults;
	struct signal *signal;
	struct go_fault *slot;
	u64 g, nr;

	if (!context || !thread)
		return 0;
	signal = &context->signal;
	g = go_running(&signal->regs);
	thread->is_not_go = !g;
	/* Before Go 1.21, a fault in C goes the same way, on the thread's own stack. */
	if (g && !go_stack_has(g, signal->regs.r[REG_SP]))
		g = user_word(go_machine_of(g) + GO_M_SYSTEM);
	if (!g || !go_stack_has(g, signal->regs.r[REG_SP]))
		return 0;
	faults = storage_create(&go_faults, task->group_leader);
	if (!faults) {
		count_loss(LOST_STORAGE, 1);
		return 0;
	}
	nr = go_pick_slot(faults, g);
	opaque(nr);
	slot = &faults->slots[nr % MAX_GO_FAULTS];
	slot->goroutine = g;
	slot->stack_top = user_word(g + GO_G_STACK_TOP);
	slot->signal = *signal;
	slot->fault = context->ring.faults[(signal->nr_faults - 1) % FAULT_RING];
	return 0;
}

struct go_frame_search {
	struct go_fault *fault;
	struct go_search *at;
};

static __always_inline bool go_has_arrived(const struct go_frame_search *search)
{
	const struct signal *signal = &search->fault->signal;

	return arch_is_go_panic_frame(search->at->frame, signal,
				      signal->regs.r[REG_SP] + search->at->shift);
}

/* Go always keeps frame pointers. */
static long go_frame_step(u32 i, struct go_frame_search *search)
{
	struct go_search *at = search->at;

	if (!is_user_pointer(at->frame) || go_has_arrived(search))
		return 1;
	at->ip = user_word(at->frame + sizeof(u64));
	at->frame = user_word(at->frame);
	return 0;
}

/* Whether the call that the handler made up for @fault is among those that lead to at->frame. */
__noinline int go_call_is_open(struct go_fault *fault, struct go_search *at)
{
	struct go_frame_search search = { fault, at };

	if (!fault || !at)
		return false;
	at->shift = user_word(fault->goroutine + GO_G_STACK_TOP) - fault->stack_top;
	bpf_loop(MAX_PANIC_DEPTH, go_frame_step, &search, 0);
	return go_has_arrived(&search);
}

/* A program's own exit is made on its goroutine; the runtime's, on one of the thread's. */
static __always_inline bool go_exits_by_itself(struct task_struct *task, u64 g)
{
	return task->signal->group_exit_code == GO_PANIC_STATUS &&
	       g == user_word(go_machine_of(g) + GO_M_SYSTEM);
}

static __always_inline bool go_is_giving_up(struct task_struct *task, u64 g)
{
	struct thread_state *thread = storage_find(&threads, task);

	if (thread && (thread->raised == SIGABRT || thread->prior.signo == SIGABRT))
		return true;
	return go_exits_by_itself(task, g);
}

/* The slot of the fault whose panic the current thread is dying of, or NO_GO_FAULT. */
__noinline int find_go_panic(struct go_search *at)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct go_faults *faults = storage_find(&go_faults, task->group_leader);
	u64 g, m;

	if (!faults || !at)
		return NO_GO_FAULT;
	arch_copy_regs(&at->regs, user_regs(task));
	g = go_running(&at->regs);
	m = go_machine_of(g);
	if (!m || !go_is_giving_up(task, g))
		return NO_GO_FAULT;
	for (int i = 0; i < MAX_GO_FAULTS; i++) {
		struct go_fault *fault = &faults->slots[i];

		if (!fault->goroutine || user_word(fault->goroutine + GO_G_MACHINE) != m)
			continue;
		at->frame = at->regs.r[REG_FP];
		if (go_call_is_open(fault, at))
			return i;
		at->frame = arch_go_saved_frame(user_word(fault->goroutine + GO_G_SAVED_SP));
		if (at->frame && go_call_is_open(fault, at))
			return i;
	}
	return NO_GO_FAULT;
}

/* The program's goroutine that the thread of @m is working for, or 0. */
__noinline u64 go_user_goroutine(u64 m)
{
	for (u64 at = GO_M_CURRENT_FIRST; at <= GO_M_CURRENT_LAST; at += sizeof(u64)) {
		u64 g = user_word(m + at);

		if (is_user_pointer(g) && user_word(g + GO_G_MACHINE) == m)
			return g;
	}
	return 0;
}

/* The runtime turns a panic's value into a string, before it prints that. */
__noinline int plan_panic_text(struct plan *plan, u64 value)
{
	u64 string = user_word(value + sizeof(u64)), text, size;

	if (!is_user_pointer(string))
		return 0;
	text = user_word(string);
	size = user_word(string + sizeof(u64));
	plan_bytes(plan, string, 2 * sizeof(u64));
	return size >> 24 ? 0 : plan_range(plan, text, text + size, GO_MAX_MESSAGE);
}

/* If the thread, with @regs, has left its goroutine's stack, says where, and asks for that. */
__noinline int plan_goroutine(struct plan *plan, struct goroutine *to, struct regs *regs)
{
	u64 m = go_machine_of(go_running(regs)), g = m ? go_user_goroutine(m) : 0;

	if (!g || !to || !regs || !config.stack_size || go_stack_has(g, regs->r[REG_SP]))
		return 0;
	to->sp = user_word(g + GO_G_SAVED_SP);
	to->ip = user_word(g + GO_G_SAVED_IP);
	to->panic = user_word(g + GO_G_PANIC);
	plan_range(plan, to->sp, user_word(g + GO_G_STACK_TOP), config.stack_size);
	for (u64 at = GO_PANIC_VALUE_FIRST; to->panic && at <= GO_PANIC_VALUE_LAST;
	     at += sizeof(u64)) {
		plan_panic_text(plan, to->panic + at);
		plan_panic_text(plan, user_word(to->panic + at + 2 * sizeof(u64)) + at);
	}
	return 0;
}

#endif
