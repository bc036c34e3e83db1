/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of vmlinux.h that only arm64 has. */
#ifndef SEGVMON_BPF_SKEL_ARM64_CPU_TYPES_H
#define SEGVMON_BPF_SKEL_ARM64_CPU_TYPES_H

struct thread_struct {
	struct {
		unsigned long tp_value;
	} uw;
	unsigned long fault_address, fault_code;
};

struct pt_regs {
	u64 regs[31];
	u64 sp, pc, pstate, orig_x0;
	s32 syscallno;
};

#endif
