// SPDX-License-Identifier: GPL-2.0-only
/* What x86-64 leaves of a thread in a core, a signal's frame and a sample. */
#include <elf.h>
#include <signal.h>

#include "arch/x86/regs.h"
#include "arch/x86/traps.h"
#include "arch/x86/x86.h"
#include "model/snapshot.h"

#define RESUME_FLAG (1 << 16) /* the CPU sets it in the flags that it saves at a fault */
#define MAX_LENGTH  15
#define SMALL_PAGE  4096

/* Offsets in a ucontext. A siginfo follows it, if the handler asked for one. */
enum {
	ALTSTACK = 16,
	ALTSTACK_SIZE = 32,
	SAVED_RSP = 160,
	SAVED_FLAGS = 176,
	SAVED_ERROR = 192,
	SAVED_TRAP = 200,
	SAVED_CR2 = 216,
	SIGINFO = 304
};

static void read_core_note(u32 type, struct cursor from, struct thread *thread,
			   struct host *host __maybe_unused)
{
	u64 words[X86_NR_REGS + 1];

	if (type != NT_PRSTATUS || !cursor__read(&from, &words))
		return;
	thread->regs = registers__of(words, X86_NR_REGS);
	thread->thread_pointer = words[X86_NR_REGS];
}

static s64 find_syscall(struct registers *regs, const struct memory *memory __maybe_unused,
			u64 arguments[NR_SYSCALL_ARGUMENTS])
{
	static const u8 in_order[] = { RDI, RSI, RDX, R10 };

	for (int i = 0; i < NR_SYSCALL_ARGUMENTS; i++)
		arguments[i] = regs->value[in_order[i]];
	return registers__has(regs, ORIG_RAX) ? max((s64)regs->value[ORIG_RAX], -1) : -1;
}

static u64 trap_of(const struct delivery *delivery)
{
	bool has_faulted = delivery->regs.value[RFLAGS] & RESUME_FLAG;

	switch (delivery->signo) {
	case SIGFPE:
		return delivery->code == FPE_INTDIV ? X86_TRAP_DIVIDE : X86_TRAP_SIMD;
	case SIGILL:
		return X86_TRAP_INVALID_OPCODE;
	case SIGTRAP:
		return delivery->code == SI_KERNEL ? X86_TRAP_BREAKPOINT : X86_TRAP_DEBUG;
	case SIGBUS:
		return delivery->code == BUS_ADRALN ? X86_TRAP_ALIGNMENT :
		       delivery->code == SI_KERNEL  ? X86_TRAP_STACK_SEGMENT :
						      X86_TRAP_PAGE_FAULT;
	default:
		return delivery->code == SI_KERNEL && has_faulted ? X86_TRAP_PROTECTION :
								    X86_TRAP_PAGE_FAULT;
	}
}

static void infer_trap(struct delivery *delivery)
{
	u64 address = delivery->info[0], ahead = address - delivery->regs.value[RIP], error = 0;

	if (!ahead || (ahead < MAX_LENGTH && address % SMALL_PAGE == 0))
		error |= X86_FAULT_EXEC;
	if (delivery->signo == SIGSEGV && delivery->code == SEGV_ACCERR)
		error |= X86_FAULT_PRESENT;
	if (delivery->signo == SIGSEGV && delivery->code == SEGV_PKUERR)
		error |= X86_FAULT_KEY;
	delivery->trap_details[X86_TRAP_NUMBER] = trap_of(delivery);
	delivery->trap_details[X86_ERROR_CODE] = error;
	delivery->trap_details[X86_CR2] = address;
}

static void name_fault(struct delivery *delivery)
{
	static const struct {
		u8 signo, code;
	} by_trap[] = {
		[X86_TRAP_DIVIDE] = { SIGFPE, FPE_INTDIV },
		[X86_TRAP_INVALID_OPCODE] = { SIGILL, ILL_ILLOPN },
		[X86_TRAP_STACK_SEGMENT] = { SIGBUS, SI_KERNEL },
		[X86_TRAP_PROTECTION] = { SIGSEGV, SI_KERNEL },
		[X86_TRAP_PAGE_FAULT] = { SIGSEGV, SEGV_MAPERR },
		[X86_TRAP_ALIGNMENT] = { SIGBUS, BUS_ADRALN },
	};
	u64 number = delivery->trap_details[X86_TRAP_NUMBER];

	if (number >= ARRAY_SIZE(by_trap))
		return;
	delivery->signo = by_trap[number].signo;
	delivery->code = by_trap[number].code;
	if (number == X86_TRAP_PAGE_FAULT)
		delivery->info[0] = delivery->trap_details[X86_CR2];
}

static void read_signal_frame(const struct memory *memory, u64 sp, struct delivery *delivery)
{
	x86_arch.step_out_of_signal(memory, sp, &delivery->regs);
	registers__set(&delivery->regs, RFLAGS, memory__word(memory, sp + SAVED_FLAGS));
	registers__set(&delivery->regs, ORIG_RAX, ~0ULL);
	delivery->altstack = memory__word(memory, sp + ALTSTACK);
	delivery->altstack_size = memory__word(memory, sp + ALTSTACK_SIZE);
	delivery->trap_details[X86_TRAP_NUMBER] = memory__word(memory, sp + SAVED_TRAP);
	delivery->trap_details[X86_ERROR_CODE] = memory__word(memory, sp + SAVED_ERROR);
	delivery->trap_details[X86_CR2] = memory__word(memory, sp + SAVED_CR2);
	/* Without that flag, the details are those of some earlier trap. */
	if (delivery->regs.value[RFLAGS] & RESUME_FLAG)
		name_fault(delivery);
}

static const u8 sampled[] = { RAX,    RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
			      RFLAGS, R8,  R9,	R10, R11, R12, R13, R14, R15 };

const struct outside_view x86_outside = {
	read_core_note,
	find_syscall,
	infer_trap,
	read_signal_frame,
	.saved_context = SAVED_RSP,
	.saved_siginfo = SIGINFO,
	.sampled = { sampled, ARRAY_SIZE(sampled) },
	.perf_mask = 0xff03ff,
	.syscall = ORIG_RAX,
	.goroutine = R14,
	.goroutine_slot = -8,
	.dtv_slot = 8,
};
