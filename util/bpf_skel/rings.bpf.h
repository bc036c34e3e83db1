/* SPDX-License-Identifier: GPL-2.0-only */
/* The rings, and the ways to push a sample into them. */
#ifndef SEGVMON_RINGS_BPF_H
#define SEGVMON_RINGS_BPF_H

#include "common.bpf.h"

#define DEFINE_RING(name)                                    \
	struct {                                             \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); \
		__uint(key_size, sizeof(int));               \
		__uint(value_size, sizeof(int));             \
	} name SEC(".maps")

DEFINE_RING(crash_rings);
DEFINE_RING(evidence_rings);
DEFINE_RING(bulk_rings);
DEFINE_RING(context_rings);

/* For a CPU that has just come online, until the recorder has given it rings. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1024 * 1024);
} spare_ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, u32);
	__type(value, struct cpu_state);
} cpu_states SEC(".maps");

#define PAYLOAD_MAX (CHANGE_RING * sizeof(struct change))

/* Where samples that are too big for the stack are put together, one after another. */
struct outbox {
	u32 ring; /* enum ring_kind: where its evidence goes */
	u32 shed; /* pieces of evidence that found no room */
	struct sample sample;
	union {
		struct {
			struct section section;
			u8 payload[PAYLOAD_MAX];
		};
		struct module_sample module;
		struct event_sample event;
		u8 bytes[sizeof(struct section) + PAYLOAD_MAX];
	};
};

static __always_inline struct cpu_state *cpu_state_get(u32 cpu)
{
	return bpf_map_lookup_elem(&cpu_states, &cpu);
}

static __always_inline void sample_address(struct sample *sample, struct task_struct *task)
{
	sample->start_time = task->group_leader->start_time;
	sample->pid = task->tgid;
	sample->tid = task->pid;
}

/*
 * --block: the recorder traces the target, so any signal stops it. It knows
 * this SIGCHLD by its SI_KERNEL and drops it; the other two do nothing.
 */
__noinline int hold_current(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	u64 blocked = task->blocked.sig[0];

	if (!(blocked & SIGBIT(SIGCHLD)))
		return (int)bpf_send_signal_thread(SIGCHLD);
	if (!(blocked & SIGBIT(SIGURG)) && handler_of(task, SIGURG) <= SIG_IGN)
		return (int)bpf_send_signal_thread(SIGURG);
	if (!(blocked & SIGBIT(SIGWINCH)) && handler_of(task, SIGWINCH) <= SIG_IGN)
		return (int)bpf_send_signal_thread(SIGWINCH);
	return 0;
}

static __always_inline void throttle(struct cpu_state *state)
{
	if (config.block_above && state->written - state->consumed > config.block_above)
		hold_current();
}

static __always_inline void throttle_this_cpu(void)
{
	struct cpu_state *state;

	if (!config.block_above)
		return;
	state = cpu_state_get(bpf_get_smp_processor_id());
	if (state)
		throttle(state);
}

/* More nanoseconds than there are samples in a tick, and fewer than a tick has. */
#define MAX_TIED_STAMPS (1 << 19)

u64 last_tied_stamp;

/*
 * The time, for a sample. Where the kernel has no better clock than its tick, a crash and its
 * evidence would be in no order, so the samples of one tick are a nanosecond apart.
 */
__noinline u64 distinct_tai(void)
{
	u64 before = bpf_ktime_get_tai_ns(), now = bpf_ktime_get_tai_ns();

	if (now != before)
		return now;
	if (last_tied_stamp - now >= MAX_TIED_STAMPS)
		last_tied_stamp = now;
	return __sync_fetch_and_add(&last_tied_stamp, 1) + 1;
}

/* Fills in the rest of @sample, which has @size bytes of payload. Returns its whole size. */
static __always_inline u64 stamp(struct sample *sample, u16 type, u64 size)
{
	sample->type = type;
	sample->size = size;
	sample->cpu = bpf_get_smp_processor_id();
	sample->tai = distinct_tai();
	return sizeof(*sample) + size;
}

/* Sends the @size bytes of @sample, if its payload is at most @max. */
static __always_inline long output(void *ctx, void *rings, struct sample *sample, u64 size,
				   const u64 max)
{
	opaque(size);
	if (size > sizeof(*sample) + max)
		return -ENOSPC;
	return bpf_perf_event_output(ctx, rings, BPF_F_CURRENT_CPU, sample, size);
}

/* Any error of output() but a full ring means that this CPU has none yet. */
static __always_inline long fall_back(struct sample *sample, long err, u64 size, const u64 max)
{
	opaque(size);
	if (!err || err == -ENOSPC || size > sizeof(*sample) + max)
		return err;
	return bpf_ringbuf_output(&spare_ring, sample, size, 0);
}

/* Stamps @sample and sends it with @size bytes of payload, at most @max. 0 if it fitted. */
static __always_inline long push(void *ctx, void *rings, struct sample *sample, u16 type, u64 size,
				 const u64 max)
{
	size = stamp(sample, type, size);
	return fall_back(sample, output(ctx, rings, sample, size, max), size, max);
}

/* What perf adds to a raw sample: its header, the size, and padding. */
#define PERF_OVERHEAD 24

/* For --block, notes that @sample has gone into its bulk ring. */
static __always_inline void count_bulk(const struct sample *sample)
{
	struct cpu_state *state = config.block_above ? cpu_state_get(sample->cpu) : NULL;

	if (state)
		__sync_fetch_and_add(&state->written,
				     PERF_OVERHEAD + sizeof(*sample) + sample->size);
}

static __always_inline long push_bulk(void *ctx, struct sample *sample, u16 type, u64 size,
				      const u64 max)
{
	long err = push(ctx, &bulk_rings, sample, type, size, max);

	if (!err)
		count_bulk(sample);
	return err;
}

static __always_inline void push_outbox(void *ctx, struct outbox *out, u16 type, u64 size)
{
	if (push_bulk(ctx, &out->sample, type, size, sizeof(out->bytes)))
		count_loss(LOST_EVENT, 1);
}

/* Readies @out for a run of push_evidence() about the process of @victim. */
static __always_inline void begin_evidence(struct outbox *out, struct task_struct *victim,
					   enum scope scope, enum ring_kind ring)
{
	sample_address(&out->sample, victim);
	out->section.scope = scope;
	out->ring = ring;
	out->shed = 0;
}

/* Makes the @size bytes of out->payload a sample, all but sent. Returns the sample's size. */
__noinline u64 seal_evidence(struct outbox *out, u32 type, u64 size)
{
	if (!out)
		return 0;
	out->section.type = type;
	out->section.size = size;
	size += sizeof(out->section);
	return stamp(&out->sample, out->ring == RING_CONTEXT ? SAMPLE_CONTEXT : SAMPLE_EVIDENCE,
		     size);
}

/* Deals with what the ring answered to the evidence in @out. */
__noinline int settle_evidence(struct outbox *out, long err)
{
	if (!out)
		return 0;
	err = fall_back(&out->sample, err, sizeof(out->sample) + out->sample.size,
			sizeof(out->bytes));
	if (err) {
		out->shed++;
		count_loss(LOST_EVIDENCE, 1);
	} else if (out->ring == RING_BULK) {
		count_bulk(&out->sample);
	}
	return 0;
}

/*
 * Sends the @size bytes of out->payload as a section. Only what needs @ctx is inlined:
 * this has many callers, and each instruction adds to the time that the verifier takes.
 */
static __always_inline void push_evidence(void *ctx, struct outbox *out, u16 type, u64 size)
{
	void *rings = out->ring == RING_BULK	? (void *)&bulk_rings :
		      out->ring == RING_CONTEXT ? (void *)&context_rings :
						  (void *)&evidence_rings;

	size = seal_evidence(out, type, size);
	settle_evidence(out, output(ctx, rings, &out->sample, size, sizeof(out->bytes)));
}

struct small_event {
	struct sample sample;
	struct event_sample event;
};

static __always_inline void push_small_event(void *ctx, struct task_struct *task,
					     struct small_event *e)
{
	sample_address(&e->sample, task);
	copy_comm(e->event.comm, task);
	if (push_bulk(ctx, &e->sample, SAMPLE_EVENT, sizeof(e->event), sizeof(e->event)))
		count_loss(LOST_EVENT, 1);
}

/* The last argument initializes the member of struct event_sample that goes with the type. */
#define push_event(ctx, task, event_type, ...)                                              \
	do {                                                                                \
		struct small_event e_ = { .event = { .type = (event_type), __VA_ARGS__ } }; \
		push_small_event(ctx, task, &e_);                                           \
	} while (0)

/* Wakes the reader for what is in the bulk ring. Only one is ever outstanding. */
static __always_inline void ring_doorbell(void *ctx)
{
	struct sample sample = {};

	if (shared.doorbell_rung)
		return;
	shared.doorbell_rung = 1;
	push(ctx, &crash_rings, &sample, SAMPLE_DOORBELL, 0, 0);
}

#endif
