/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of vmlinux.h that only x86-64 has. */
#ifndef SEGVMON_BPF_SKEL_X86_CPU_TYPES_H
#define SEGVMON_BPF_SKEL_X86_CPU_TYPES_H

struct thread_struct {
	unsigned long fsbase, cr2, trap_nr, error_code;
};

struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip, flags, sp;
	u16 cs, ss;
};

struct perf_branch_stack {
	u64 nr;
};

struct cpu_hw_events {
	int lbr_users, lbr_pebs_users;
	struct perf_branch_stack lbr_stack;
};

#endif
