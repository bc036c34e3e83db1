// SPDX-License-Identifier: GPL-2.0-only
/* The least that any BPF recorder with our hooks can cost: the hooks, and nothing in them. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define EMPTY_HOOK(name)         \
	SEC("tp_btf/" #name)     \
	int on_##name(void *ctx) \
	{                        \
		return 0;        \
	}

EMPTY_HOOK(page_fault_user)
EMPTY_HOOK(mmap_lock_acquire_returned)
EMPTY_HOOK(signal_generate)
EMPTY_HOOK(signal_deliver)
EMPTY_HOOK(sched_process_fork)
EMPTY_HOOK(sched_process_exec)
EMPTY_HOOK(sched_process_exit)

char LICENSE[] SEC("license") = "GPL";
