/* SPDX-License-Identifier: GPL-2.0-only */
/* The optional sources of events: --off-cpu and -e. Loaded only when asked for. */
#ifndef SEGVMON_TIMELINE_BPF_H
#define SEGVMON_TIMELINE_BPF_H

#include "scratch.bpf.h"

#define TASK_RUNNING  0
#define MAX_RAW_SIZE  4096
#define COMMON_FIELDS 8

/* Read once at the start, to give storage to the threads that are already there. */
SEC("iter/task")
int survey_threads(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;

	if (task && is_target(task))
		thread_get(task);
	return 0;
}

/* It must not allocate: that can wake kswapd, which takes the run queue's lock that is held. */
SEC("tp_btf/sched_switch")
int on_switch(u64 *ctx)
{
	struct task_struct *prev = (void *)ctx[1], *next = (void *)ctx[2];
	struct thread_state *thread;
	u64 away;

	if (!shared.enabled)
		return 0;
	/* Spans are measured on the monotonic clock, which no step can stretch. */
	thread = storage_find(&threads, prev);
	if (thread && !(prev->flags & PF_EXITING) && matches_filter(prev)) {
		thread->off_since = bpf_ktime_get_ns();
		thread->off_cpu = bpf_get_smp_processor_id();
		thread->preempted = (u8)ctx[0] || (u32)ctx[3] == TASK_RUNNING;
	}
	thread = storage_find(&threads, next);
	if (!thread || !thread->off_since)
		return 0;
	away = bpf_ktime_get_ns() - thread->off_since;
	thread->off_since = 0;
	if (away >= config.off_cpu_ns)
		push_event(ctx, next, EVENT_OFF_CPU,
			   .off_cpu = { away, thread->preempted, thread->off_cpu,
					.exiting = !!(next->flags & PF_EXITING) });
	return 0;
}

/* The record ends with its last dynamic field. */
static __always_inline u64 raw_size(const void *raw, u64 index)
{
	const volatile struct tracepoint_layout *layout = &config.tracepoints[index];
	u64 size = layout->fixed_size;

	for (u32 i = 0; i < MAX_DYNAMIC_FIELDS && i < layout->nr_dynamic; i++) {
		u32 location = 0, end;

		bpf_probe_read_kernel(&location, sizeof(location), raw + layout->dynamic[i]);
		end = (location & 0xffff) + (location >> 16);
		size = end > size ? end : size;
	}
	return size < MAX_RAW_SIZE ? size : MAX_RAW_SIZE;
}

/*
 * Perf's own tracepoint samples can have neither TAI nor our targets, so this
 * copies the record instead. It returns 1: a 0 would hide it from other tracers.
 */
SEC("tracepoint")
int on_tracepoint(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct scratch *s __scratch = NULL;
	u64 index = bpf_get_attach_cookie(ctx), size;
	struct outbox *out;
	u8 *raw;

	opaque(index);
	if (!shared.enabled || index >= MAX_TRACEPOINTS || !is_target(task))
		return 1;
	/* On 7.x a run for a system call can be interrupted by one for another tracepoint. */
	s = scratch_claim(SCRATCH_TRACEPOINT) ?: scratch_claim(SCRATCH_NESTED_TRACEPOINT);
	if (!s) {
		count_loss(LOST_EVENT, 1);
		return 1;
	}
	out = &s->out;
	raw = out->bytes + sizeof(out->event);
	size = raw_size((void *)address_of(ctx), index);
	opaque(size);
	if (size > MAX_RAW_SIZE)
		return 1;
	bpf_probe_read_kernel(raw, size, ctx);
	/* For BPF, the kernel puts a pointer of its own where the common fields go. */
	*(u32 *)raw = 0;
	*(u32 *)(raw + COMMON_FIELDS / 2) = task->pid;
	out->event = (struct event_sample){
		.type = EVENT_TRACEPOINT,
		.tracepoint = { .id = config.tracepoints[index].id,
				.exiting = !!(task->flags & PF_EXITING) },
	};
	copy_comm(out->event.comm, task);
	sample_address(&out->sample, task);
	push_outbox(ctx, out, SAMPLE_EVENT, sizeof(out->event) + size);
	throttle_this_cpu();
	return 1;
}

#endif
