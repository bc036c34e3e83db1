/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the system calls that matter from the rest. */
#ifndef SEGVMON_BPF_SKEL_CALLS_BPF_H
#define SEGVMON_BPF_SKEL_CALLS_BPF_H

/* The Makefile picks its directory. x86/ states what each part of it must do. */
#include "cpu.bpf.h"

#define PAGE_UP(x) (((x) + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1))

static __always_inline enum call classify_call(const struct syscall *call)
{
	switch (call->nr) {
	case __NR_mmap:
		return CALL_MMAP;
	case __NR_munmap:
		return CALL_MUNMAP;
	case __NR_mremap:
		return CALL_MREMAP;
	case __NR_brk:
		return CALL_BRK;
	case __NR_shmdt:
		return CALL_SHMDT;
	case __NR_mprotect:
		return CALL_MPROTECT;
	case __NR_pkey_mprotect:
		return CALL_PKEY_MPROTECT;
	case __NR_madvise:
		if (call->arg[2] == MADV_GUARD_INSTALL)
			return CALL_GUARD;
		if (call->arg[2] == MADV_DONTFORK)
			return CALL_DONTFORK;
		return call->arg[2] == MADV_DOFORK ? CALL_DOFORK : CALL_NONE;
	case __NR_kill:
		return CALL_KILL;
	case __NR_tkill:
		return CALL_TKILL;
	case __NR_tgkill:
		return CALL_TGKILL;
	case __NR_rt_sigqueueinfo:
		return CALL_SIGQUEUE;
	case __NR_rt_tgsigqueueinfo:
		return CALL_TGSIGQUEUE;
	case __NR_pidfd_send_signal:
		return CALL_PIDFD_SEND;
	default:
		return CALL_NONE;
	}
}

#endif
