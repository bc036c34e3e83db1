// SPDX-License-Identifier: GPL-2.0-only
/* The least that any BPF recorder of page faults can cost: the hook, and nothing in it. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

SEC("tp_btf/page_fault_user")
int on_page_fault(void *ctx)
{
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
