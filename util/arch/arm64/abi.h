/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers, traps and fault codes of arm64, for this directory and the BPF programs. */
#ifndef SEGVMON_ARCH_ARM64_ABI_H
#define SEGVMON_ARCH_ARM64_ABI_H

/* After x0 to x28, in the order of the kernel's pt_regs. */
enum {
	ARM64_SYSCALL_ARGUMENT = 8,
	ARM64_FP = 29,
	ARM64_LR,
	ARM64_SP,
	ARM64_PC,
	ARM64_PSTATE,
	ARM64_NR_USER_REGS,
	ARM64_ORIG_X0 = ARM64_NR_USER_REGS,
	ARM64_SYSCALL,
	ARM64_NR_REGS,
};

/* A delivery's trap_details. */
enum { ARM64_ESR, ARM64_FAR };

/* Linux hands out no higher address unless asked to. */
#define ARM64_MAX_ADDRESS ((1ULL << 48) - 1)
#define ARM64_UNTAGGED	  ((1ULL << 56) - 1) /* the top byte is a tag */

/* A fault's code begins as a data abort's ESR does. */
enum arm64_fault_code {
	ARM64_FAULT_STATUS = 0x3f,
	ARM64_STATUS_UNKNOWN = 0x3f,
	ARM64_FAULT_WRITE = 1 << 6,
	ARM64_FAULT_EXEC = 1 << 7,
	ARM64_FAULT_ANY_ACCESS = 1 << 8, /* its kind is not known */
};

/* In a signal's frame they follow the siginfo, the start of a ucontext and the fault's address. */
#define ARM64_FRAME_REGISTERS (128 + 176 + 8)

#endif
