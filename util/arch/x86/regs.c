// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/regs.h"
#include <signal.h>

#define SYSCALL_LENGTH 2
/* The kernel forces the second signal without leaving for user space. */
#define FAILED_FRAME_WITHIN NSEC_PER_SEC

const char *reg__name(enum reg reg)
{
	static const char *const names[NR_REGS] = {
		"r15", "r14", "r13", "r12", "rbp",	"rbx", "r11", "r10",   "r9",  "r8", "rax",
		"rcx", "rdx", "rsi", "rdi", "orig_rax", "rip", "cs",  "flags", "rsp", "ss",
	};

	return names[reg];
}

enum reg general_reg(int nr)
{
	static const u8 regs[NR_GENERAL_REGS] = { RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP,
						  R8,  R9,  R10, R11, R12, R13, R14, R15 };

	return regs[nr];
}

enum reg dwarf_reg(int nr)
{
	static const u8 regs[NR_DWARF_REGS] = { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8,
						R9,  R10, R11, R12, R13, R14, R15, RIP };

	return regs[nr];
}

bool dwarf_reg__is_preserved(int nr)
{
	return dwarf_reg(nr) <= RBX;
}

u32 fault_error__access(u64 err)
{
	if (err & FAULT_EXEC)
		return MAPPING_EXEC;
	return err & FAULT_WRITE ? MAPPING_WRITE : MAPPING_READ;
}

const char *access__name(u32 access)
{
	if (access & MAPPING_EXEC)
		return "exec";
	if (access & MAPPING_WRITE)
		return "write";
	return access ? "read" : NULL;
}

const char *fault_error__reason(u64 err)
{
	if (err & FAULT_RESERVED)
		return "bad page table";
	if (err & FAULT_SHADOW_STACK)
		return "shadow stack";
	if (err & FAULT_KEY)
		return "protection key";
	return err & FAULT_PRESENT ? "protected" : "not present";
}

bool signal__follows_failed_frame(const struct signal *signal)
{
	const struct prior_signal *prior = &signal->prior;
	u64 ip = regs__ip(&signal->regs);

	if (signal->signo != SIGSEGV || signal->code != SI_KERNEL || !prior->signo)
		return false;
	/* A protection fault whose handler returned comes back to the same place too. */
	if (prior->signo == SIGSEGV && signal->trapno == TRAP_PROTECTION)
		return false;
	return prior->sp == regs__sp(&signal->regs) &&
	       (prior->ip == ip || prior->ip == ip + SYSCALL_LENGTH) &&
	       signal->tai - prior->tai < FAILED_FRAME_WITHIN;
}

bool signal__is_trap(const struct signal *signal)
{
	if (signal->code <= 0 || regs__syscall(&signal->regs) != -1 ||
	    (signal->flags & SIGNAL_AT_DEATH))
		return false;
	switch (signal->signo) {
	case SIGSEGV:
		return signal->code != SI_KERNEL ||
		       (signal->trapno != TRAP_PAGE_FAULT && signal->trapno != TRAP_DIVIDE &&
			!signal__follows_failed_frame(signal));
	case SIGBUS:
		return signal->code != BUS_MCEERR_AO;
	case SIGILL:
	case SIGFPE:
	case SIGTRAP:
		return true;
	default:
		return false;
	}
}

bool signal__is_page_fault(const struct signal *signal)
{
	return (signal->signo == SIGSEGV || signal->signo == SIGBUS) && signal__is_trap(signal) &&
	       signal->trapno == TRAP_PAGE_FAULT && signal->code != SI_KERNEL;
}
