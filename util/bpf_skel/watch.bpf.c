// SPDX-License-Identifier: GPL-2.0-only
/* Runs at each hit of a hardware watchpoint, and keeps the last writers. */
#include "tasks.bpf.h"
#include "watch.h"

char LICENSE[] SEC("license") = "GPL";

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, WATCH_RINGS);
	__type(key, u32);
	__type(value, struct watch_ring);
} watch_rings SEC(".maps");

/* The registers are the program's, also when a system call makes the write. */
SEC("perf_event")
int note_write(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct watch_ring *ring = bpf_map_lookup_elem(&watch_rings,
						      &(u32){ task->tgid % WATCH_RINGS });
	struct watch_hit *hit;
	u32 nr = 0;

	if (!ring)
		return 0;
	hit = &ring->hits[__sync_fetch_and_add(&ring->nr_hits, 1) % WATCH_HITS];
	__sync_lock_test_and_set(&hit->tai, 0);
	hit->pid = task->tgid;
	hit->tid = task->pid;
	hit->ns_tid = ns_id(task);
	copy_comm(hit->comm, task);
	arch_read_regs(&hit->regs, user_regs(task));
	hit->stack_start = hit->regs.r[REG_SP] & -WATCH_PIECE;
	while (nr < WATCH_PIECES &&
	       !bpf_probe_read_user(hit->stack[nr], WATCH_PIECE,
				    (void *)(hit->stack_start + nr * WATCH_PIECE)))
		nr++;
	hit->stack_size = nr * WATCH_PIECE;
	__sync_lock_test_and_set(&hit->tai, bpf_ktime_get_tai_ns());
	return 0;
}
