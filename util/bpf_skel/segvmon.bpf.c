// SPDX-License-Identifier: GPL-2.0-only
/*
 * The BPF object. Each header holds the programs of one subject, except for those here.
 *
 * These hooks run with interrupts on. Since 7.0 a raw program can be preempted there,
 * and until it runs again the kernel skips its other runs on that CPU. So each has a twin
 * of the classic kind, which is slower but runs with preemption off; the recorder loads
 * one of the two. A twin returns 1, since 0 would hide the event from other tracers.
 */
#include "faults.bpf.h"
#include "lifetime.bpf.h"
#include "senders.bpf.h"
#include "signals.bpf.h"
#include "timeline.bpf.h"

extern struct task_struct *bpf_task_from_pid(s32 pid) __ksym;
extern void bpf_task_release(struct task_struct *task) __ksym;

/* The tracepoints lost their second argument, a cgroup path, in 6.13. */
static __always_inline u64 lock_argument(u64 *ctx, const int nr)
{
	u64 value;

	if (bpf_core_field_exists(struct trace_event_raw_mmap_lock_acquire_returned, memcg_id)) {
		value = ctx[nr];
		opaque(value);
		return value;
	}
	return ctx[nr + 1];
}

static __always_inline void note_lock(void *ctx, void *programs, bool write)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (write && !(task->flags & PF_EXITING) && is_of_interest(task))
		note_write_lock(ctx, task);
	else if (!write && may_be_ending(task) && is_of_interest(task))
		note_read_lock(ctx, programs, task);
}

SEC("raw_tp/mmap_lock_acquire_returned")
int on_mmap_lock(u64 *ctx)
{
	if ((u8)lock_argument(ctx, 2))
		note_lock(ctx, &stages, (u8)lock_argument(ctx, 1));
	return 0;
}

SEC("tracepoint")
int classic_mmap_lock(struct trace_event_raw_mmap_lock_acquire_returned *ctx)
{
	if (ctx->success)
		note_lock(ctx, &classic_stages, ctx->write);
	return 1;
}

SEC("tp_btf/mmap_lock_released")
int on_mmap_unlock(u64 *ctx)
{
	if (shared.enabled && (u8)lock_argument(ctx, 1))
		note_write_unlock(ctx);
	return 0;
}

SEC("tracepoint")
int classic_mmap_unlock(struct trace_event_raw_mmap_lock *ctx)
{
	if (shared.enabled && ctx->write)
		note_write_unlock(ctx);
	return 1;
}

SEC("tp_btf/vm_unmapped_area")
int on_area_found(u64 *ctx)
{
	note_area_found(ctx[0]);
	return 0;
}

SEC("tracepoint")
int classic_area_found(struct trace_event_raw_vm_unmapped_area *ctx)
{
	note_area_found(ctx->addr);
	return 1;
}

SEC("tp_btf/sched_process_fork")
int on_fork(u64 *ctx)
{
	if (shared.enabled)
		note_fork(ctx, (void *)ctx[1]);
	return 0;
}

SEC("tracepoint")
int classic_fork(struct trace_event_raw_sched_process_fork *ctx)
{
	struct task_struct *child;

	/* The build for 6.1 never loads this, and may name no kernel function. */
	if (!HAS_DIRECT_LOADS || !is_of_interest(bpf_get_current_task_btf()))
		return 1;
	child = bpf_task_from_pid(ctx->child_pid);
	if (child) {
		note_fork(ctx, child);
		bpf_task_release(child);
	}
	return 1;
}

SEC("tp_btf/sched_process_exec")
int on_exec(u64 *ctx)
{
	if (shared.enabled)
		note_exec(ctx);
	return 0;
}

SEC("tracepoint")
int classic_exec(void *ctx)
{
	if (shared.enabled)
		note_exec(ctx);
	return 1;
}

SEC("tp_btf/sched_process_exit")
int on_exit(u64 *ctx)
{
	if (shared.enabled)
		note_exit(ctx);
	return 0;
}

SEC("tracepoint")
int classic_exit(void *ctx)
{
	if (shared.enabled)
		note_exit(ctx);
	return 1;
}

char LICENSE[] SEC("license") = "GPL";
