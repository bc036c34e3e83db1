// SPDX-License-Identifier: GPL-2.0-only
/* Recovers the signals whose handlers a thread died in, or had just left, from their frames. */
#include <signal.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/text.h"
#include "code/unwind.h"
#include "model/limits.h"
#include "model/signals.h"
#include "source/survey.h"

#define LEAST_FRAME KiB
#define NEAR_STACK  (64 * KiB)
#define LAST_CODE   9 /* of a fault */

struct search {
	const struct view *view;
	const struct arch *arch;
	const struct memory *memory;
	struct thread *thread;
	struct delivery last;
};

static void complete(const struct search *s, struct delivery *delivery)
{
	delivery->tai = s->last.tai;
	delivery->cpu = CPU_UNKNOWN;
	delivery->code_len = memory__read(s->memory, delivery->regs.value[s->arch->ip],
					  delivery->code_bytes, CODE_BYTES);
	if (delivery->flags & SIGNAL_TRAP_INFERRED)
		s->arch->outside->infer_trap(delivery);
	arch__complete(s->arch, delivery);
}

static bool is_from_own_process(const struct search *s, const struct delivery *delivery)
{
	return delivery->code <= 0 && !(delivery->flags & SIGNAL_AT_DEATH) &&
	       delivery__sender_pid(delivery) == s->view->snapshot->process.ns_pid;
}

/* raise() may block signals while it sends one, which then arrives as it unblocks them. */
static enum call own_call(const struct search *s)
{
	char *name __free = syscall__name(s->arch->audit_arch, s->thread->syscall);

	if (!name || !is_from_own_process(s, &s->last))
		return CALL_NONE;
	if (is_any_of(name, LIST("tgkill", "rt_sigprocmask")))
		return s->last.code == SI_TKILL ? CALL_TGKILL : CALL_KILL;
	return !strcmp(name, "tkill") ? CALL_TKILL : !strcmp(name, "kill") ? CALL_KILL : CALL_NONE;
}

/* A handler that did not ask for a siginfo has whatever was on the stack in its place. */
static bool fits_frame(const struct search *s, const siginfo_t *info, const struct delivery *saved)
{
	u64 address = (u64)info->si_addr;

	if (info->si_errno || !(core_signals() & signal_bit(info->si_signo)) ||
	    info->si_code > LAST_CODE)
		return false;
	if (info->si_code <= 0)
		return !saved->signo && info->si_signo == s->last.signo &&
		       (info->si_code == SI_USER || info->si_code == SI_TKILL);
	if (saved->signo == SIGSEGV || saved->signo == SIGBUS)
		return saved->code != SI_KERNEL && address == saved->info[0] &&
		       (info->si_signo == SIGSEGV || info->si_signo == SIGBUS);
	return address == saved->regs.value[s->arch->ip] && info->si_signo != SIGSEGV;
}

static bool take_siginfo(const struct search *s, u64 address, struct delivery *delivery)
{
	siginfo_t info;

	if (memory__read(s->memory, address, &info, sizeof(info)) != sizeof(info) ||
	    !fits_frame(s, &info, delivery))
		return false;
	delivery->signo = info.si_signo;
	delivery->code = info.si_code;
	memcpy(delivery->info, &info._sifields, sizeof(delivery->info));
	return true;
}

/* Whether the signal came as the thread's own tgkill() returned. */
static bool take_raised(const struct search *s, struct delivery *delivery)
{
	const u64 *r = delivery->regs.value;
	const u8 *argument = s->arch->arguments.at;
	const struct process *process = &s->view->snapshot->process;

	if (r[s->arch->result] || r[argument[1]] != s->thread->ns_tid || r[argument[2]] >= NSIG ||
	    !(core_signals() & signal_bit((int)r[argument[2]])))
		return false;
	delivery->signo = (int)r[argument[2]];
	delivery->code = SI_TKILL;
	delivery->info[0] = process->ns_pid | (u64)process->uid << 32;
	delivery->flags |= SIGNAL_FROM_SELF;
	delivery->send_call = CALL_TGKILL;
	return true;
}

/* Of a page fault, when only its address is known. */
static void choose_code(const struct search *s, struct delivery *delivery)
{
	const struct vma *vma = space__vma_at(s->view->space, delivery->info[0]);

	if (delivery->signo != SIGSEGV || delivery->code != SEGV_MAPERR || !vma)
		return;
	delivery->signo = s->last.signo == SIGBUS ? SIGBUS : SIGSEGV;
	delivery->code = delivery->signo == SIGBUS ? BUS_ADRERR : SEGV_ACCERR;
}

/* Puts a signal before those that the thread has. */
static void add_earlier(struct search *s, struct delivery earlier)
{
	typeof(s->thread->deliveries) *all = &s->thread->deliveries;

	earlier.flags |= SIGNAL_HAS_HANDLER;
	complete(s, &earlier);
	vec__push(all, earlier);
	memmove(all->at + 1, all->at, (all->nr - 1) * sizeof(*all->at));
	all->at[0] = earlier;
	all->at[1].prior = (struct earlier_signal){ earlier.tai, earlier.ip, earlier.sp,
						    earlier.signo, earlier.flags };
	arch__complete(s->arch, &all->at[1]);
}

static void decode(const struct search *s, const struct delivery *delivery, struct insn *insn)
{
	s->arch->decode(insn, delivery->code_bytes, delivery->code_len,
			&(struct insn_context){ &delivery->regs, s->thread->thread_pointer });
}

/* Any signal that comes as a page fault ends has a fault's flags, and the last trap's details. */
static bool can_have_trapped(const struct search *s, struct delivery delivery)
{
	struct insn insn;

	complete(s, &delivery);
	decode(s, &delivery, &insn);
	if (delivery.trap.kind == TRAP_PAGE_FAULT && delivery.trap.fault.access == MAPPING_EXEC)
		return delivery.trap.address - delivery.ip < s->arch->max_insn_length;
	if (!insn.valid ||
	    (delivery.trap.kind != TRAP_PAGE_FAULT && delivery.trap.kind != TRAP_DIVIDE))
		return insn.valid || delivery.signo == s->last.signo;
	if (delivery.trap.kind == TRAP_DIVIDE)
		return insn.kind == INSN_DIVIDE || insn.kind == INSN_SIGNED_DIVIDE;
	for (const struct operand *at = insn.operands; at < insn.operands + insn.nr_operands;
	     at++) {
		if (!at->exact || delivery.trap.address - at->address < at->size)
			return true;
	}
	return false;
}

/* As a runtime's traps and write barriers are. Memory near the stack pointer is a stack's guard. */
static bool looks_planned(const struct search *s, struct delivery signal)
{
	const struct vma *vma;
	struct insn insn;

	complete(s, &signal);
	decode(s, &signal, &insn);
	if (signal.signo != SIGSEGV || signal.trap.kind != TRAP_PAGE_FAULT)
		return signal.trap.kind && insn.kind == INSN_TRAP;
	vma = space__vma_at(s->view->space, signal.trap.address);
	return vma && !(vma->flags & MAPPING_FILE) && signal.trap.fault.access != MAPPING_EXEC &&
	       signal.trap.address + NEAR_STACK - signal.sp >= 2 * NEAR_STACK;
}

/* Only a history shows that a signal was routine. If it looks so, its handler's own fault leads. */
static bool is_outweighed(const struct search *s, const struct delivery *earlier)
{
	const struct delivery *next = s->thread->deliveries.at;
	struct insn insn;

	decode(s, next, &insn);
	return next->trap.kind && insn.kind != INSN_TRAP && looks_planned(s, *earlier);
}

/* Returns whether the frame at @sp is that of a signal that can be a crash. */
static bool add_frame(struct search *s, u64 sp)
{
	const struct outside_view *outside = s->arch->outside;
	struct delivery earlier = {};

	outside->read_signal_frame(s->memory, sp, &earlier);
	vec__for_each(later, &s->thread->deliveries) {
		later->altstack = earlier.altstack;
		later->altstack_size = earlier.altstack_size;
	}
	if ((earlier.signo || !take_raised(s, &earlier)) &&
	    !take_siginfo(s, sp + outside->saved_siginfo, &earlier))
		choose_code(s, &earlier);
	if (!earlier.signo || s->thread->deliveries.nr == MAX_SIGNALS ||
	    (earlier.code > 0 && (!can_have_trapped(s, earlier) || is_outweighed(s, &earlier))))
		return false;
	if (delivery__is_on_altstack(&earlier, sp) &&
	    !delivery__is_on_altstack(&earlier, earlier.regs.value[s->arch->sp]))
		earlier.flags |= SIGNAL_TO_ALTSTACK;
	add_earlier(s, earlier);
	return true;
}

/* A handler that raises its signal and returns leaves its frame just below the stack in use. */
static bool add_frame_below(struct search *s)
{
	for (u64 back = LEAST_FRAME; back < s->arch->max_signal_frame; back += WORD_SIZE) {
		u64 at = (s->last.sp & -WORD_SIZE) - back;

		if (s->arch->is_saved_context(s->memory, at, &s->last))
			return add_frame(s, at - s->arch->outside->saved_context);
	}
	return false;
}

static bool is_refused(const struct search *s, u64 address, u32 access, struct delivery *fault)
{
	const struct vma *vma = space__vma_at(s->view->space, address);

	if (vma && prot__permits(vma->flags, access))
		return false;
	fault->signo = SIGSEGV;
	fault->code = !s->arch->is_canonical(address) ? SI_KERNEL : vma ? SEGV_ACCERR : SEGV_MAPERR;
	fault->info[0] = fault->code == SI_KERNEL ? 0 : address;
	return true;
}

/* With no frame to be found, an instruction that cannot succeed tells what the handler had got. */
static bool add_certain_fault(struct search *s, bool may_be_refused_outright)
{
	struct delivery fault = { .flags = SIGNAL_TRAP_INFERRED, .regs = s->last.regs };
	struct insn insn;

	decode(s, &s->last, &insn);
	is_refused(s, s->last.ip, MAPPING_EXEC, &fault);
	for (size_t i = 0; i < insn.nr_operands && !fault.signo; i++) {
		const struct operand *operand = &insn.operands[i];

		if (operand->exact)
			is_refused(s, operand->address,
				   operand->access & MAPPING_WRITE ?: MAPPING_READ, &fault);
	}
	if (!fault.signo || (fault.code == SI_KERNEL && !may_be_refused_outright) ||
	    !(s->view->snapshot->process.flags & PROCESS_MAPS_WALKED) ||
	    (s->view->snapshot->process.flags & PROCESS_MAPS_THINNED))
		return false;
	add_earlier(s, fault);
	return true;
}

/* The kernel forces SIGSEGV when it cannot write a handler's frame. */
static void find_failed_frame(struct search *s)
{
	const struct vma *stack = space__vma_at(s->view->space,
						s->last.sp - s->arch->red_zone - LEAST_FRAME);
	struct delivery *last = s->thread->deliveries.at;

	if (vma__allows(stack, MAPPING_WRITE))
		return;
	if (!last->trap.kind)
		last->prior = (struct earlier_signal){ last->tai, last->ip, last->sp,
						       SIGNAL_UNKNOWN };
	else if (s->arch->is_canonical(last->sp))
		add_certain_fault(s, false);
}

static void add_open_frames(struct search *s)
{
	struct stack stack = {};

	unwind_thread(s->view, s->thread, &stack);
	for (size_t i = 1; i < stack.frames.nr; i++) {
		if (stack.frames.at[i].found_by == FOUND_BY_SIGNAL_FRAME)
			add_frame(s, stack.frames.at[i - 1].sp);
	}
	vec__exit(&stack.frames);
}

/* A handler may leave the report and the end to another thread, and wait. */
static void find_parked_thread(struct snapshot *snapshot, struct search s)
{
	s.last = (struct delivery){ .signo = s.last.signo, .flags = SIGNAL_AT_DEATH };
	snapshot__for_each_other(thread, snapshot) {
		struct thread parked = *thread;

		s.thread = &parked;
		s.last.regs = parked.regs;
		complete(&s, &s.last);
		vec__push(&parked.deliveries, s.last);
		add_open_frames(&s);
		if (parked.deliveries.at->signo == s.last.signo &&
		    parked.deliveries.at->trap.kind) {
			parked.flags |= THREAD_ENDED_BY_OTHER;
			memmove(snapshot->threads.at + 1, snapshot->threads.at,
				(thread - snapshot->threads.at) * sizeof(*thread));
			snapshot->threads.at[0] = parked;
			snapshot->nr_ended++;
			return;
		}
		thread__exit(&parked);
	}
}

static struct search search_of(const struct survey *survey)
{
	const struct snapshot *snapshot = survey->snapshot;

	return (struct search){ &survey->dump->view, snapshot->host.arch, &snapshot->space.memory,
				snapshot->threads.at, *thread__end(snapshot->threads.at) };
}

void survey__add_first_signal(struct survey *survey, struct delivery signal)
{
	struct search s = search_of(survey);

	add_earlier(&s, signal);
}

void survey__find_signals(struct survey *survey)
{
	struct snapshot *snapshot = survey->snapshot;
	struct search s = search_of(survey);
	struct thread *thread = s.thread;

	s.last.regs = thread->regs;
	s.last.wait = thread->wait;
	s.last.send_call = own_call(&s);
	s.last.flags |= SIGNAL_TRAP_INFERRED | (s.last.send_call ? SIGNAL_FROM_SELF : 0);
	complete(&s, &s.last);
	*thread->deliveries.at = s.last;
	if (s.last.signo == SIGSEGV && s.last.code == SI_KERNEL)
		find_failed_frame(&s);
	else if (is_from_own_process(&s, &s.last) && s.last.syscall < 0 &&
		 (add_frame_below(&s) || (s.last.signo == SIGSEGV && add_certain_fault(&s, true))))
		vec__last(&thread->deliveries)->flags |= SIGNAL_FROM_SELF;
	arch__complete(s.arch, vec__last(&thread->deliveries));
	add_open_frames(&s);
	if (thread->deliveries.nr == 1 && s.last.send_call && s.last.signo != SIGABRT)
		find_parked_thread(snapshot, s);
}
