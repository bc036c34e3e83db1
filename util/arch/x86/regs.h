/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers, traps and page-fault error codes of x86-64. */
#ifndef SEGVMON_ARCH_X86_REGS_H
#define SEGVMON_ARCH_X86_REGS_H

#include "base/text.h"
#include "bpf_skel/samples.h"

/* In the order of the kernel's pt_regs. */
enum reg {
	R15,
	R14,
	R13,
	R12,
	RBP,
	RBX,
	R11,
	R10,
	R9,
	R8,
	RAX,
	RCX,
	RDX,
	RSI,
	RDI,
	ORIG_RAX,
	RIP,
	CS,
	RFLAGS,
	RSP,
	SS,
};

#define NR_GENERAL_REGS 16 /* rsp is one of them */
#define NR_DWARF_REGS	17 /* and the return address */
#define DWARF_FP	6
#define DWARF_SP	7
#define DWARF_IP	16

#define RED_ZONE  128
#define WORD_SIZE 8ULL

enum trap {
	TRAP_DIVIDE = 0,
	TRAP_BREAKPOINT = 3,
	TRAP_INVALID_OPCODE = 6,
	TRAP_STACK_SEGMENT = 12,
	TRAP_PROTECTION = 13,
	TRAP_PAGE_FAULT = 14,
	TRAP_ALIGNMENT = 17,
};

enum fault_error {
	FAULT_PRESENT = 1 << 0,
	FAULT_WRITE = 1 << 1,
	FAULT_USER = 1 << 2,
	FAULT_RESERVED = 1 << 3,
	FAULT_EXEC = 1 << 4,
	FAULT_KEY = 1 << 5,
	FAULT_SHADOW_STACK = 1 << 6,
};

static inline u64 regs__ip(const struct regs *regs)
{
	return regs->r[RIP];
}

static inline u64 regs__sp(const struct regs *regs)
{
	return regs->r[RSP];
}

static inline u64 regs__fp(const struct regs *regs)
{
	return regs->r[RBP];
}

/* The number of the system call that the thread is in, or -1. */
static inline s64 regs__syscall(const struct regs *regs)
{
	return (s64)regs->r[ORIG_RAX];
}

const char *reg__name(enum reg reg);
/* rax, rbx, … r15: the order in which people list them. */
enum reg general_reg(int nr);
enum reg dwarf_reg(int nr);
/* Whether a call leaves the DWARF register as it was. */
bool dwarf_reg__is_preserved(int nr);

/* With 4-level paging. Linux hands out no higher address unless asked to. */
static inline bool is_canonical(u64 address)
{
	return (u64)((s64)(address << 16) >> 16) == address;
}

/* MAPPING_READ, MAPPING_WRITE or MAPPING_EXEC. */
u32 fault_error__access(u64 err);
const char *access__name(u32 access);
/* "not present", "protected" and so on. */
const char *fault_error__reason(u64 err);

/* Whether an instruction raised the signal. If not, its trap fields are stale. */
bool signal__is_trap(const struct signal *signal);
bool signal__is_page_fault(const struct signal *signal);
/* Whether the kernel forced it on failing to write a frame for the signal before. */
bool signal__follows_failed_frame(const struct signal *signal);

#endif
