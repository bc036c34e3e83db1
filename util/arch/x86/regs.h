/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers, traps and page-fault error codes of x86-64, for this directory and its tests. */
#ifndef SEGVMON_ARCH_X86_REGS_H
#define SEGVMON_ARCH_X86_REGS_H

/* In the order of the kernel's pt_regs. */
enum {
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
	X86_NR_REGS,
};

/* A delivery's trap_details. */
enum { X86_TRAP_NUMBER, X86_ERROR_CODE, X86_CR2 };

enum x86_trap {
	X86_TRAP_DIVIDE = 0,
	X86_TRAP_DEBUG = 1,
	X86_TRAP_BREAKPOINT = 3,
	X86_TRAP_INVALID_OPCODE = 6,
	X86_TRAP_STACK_SEGMENT = 12,
	X86_TRAP_PROTECTION = 13,
	X86_TRAP_PAGE_FAULT = 14,
	X86_TRAP_ALIGNMENT = 17,
	X86_TRAP_SIMD = 19,
};

enum x86_fault_code {
	X86_FAULT_PRESENT = 1 << 0,
	X86_FAULT_WRITE = 1 << 1,
	X86_FAULT_USER = 1 << 2,
	X86_FAULT_RESERVED = 1 << 3,
	X86_FAULT_EXEC = 1 << 4,
	X86_FAULT_KEY = 1 << 5,
	X86_FAULT_SHADOW_STACK = 1 << 6,
};

#endif
