/* SPDX-License-Identifier: GPL-2.0-only */
/* The options, the rings and the ways to push a sample into them. */
#ifndef SEGVMON_COMMON_BPF_H
#define SEGVMON_COMMON_BPF_H

#include "vmlinux.h"
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include "samples.h"

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL
#define GOLDEN_RATIO  0x9e3779b97f4a7c15ULL
#define SIGBIT(signo) (1ULL << (((signo)-1) & 63))
#define PAGE_UP(x)    (((x) + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1))

/* Stops clang from reusing a copy of @x that the verifier has no bounds for. */
#define opaque(x) asm volatile("" : "+r"(x))

/*
 * Since 6.2 any address can be loaded from directly, at a tenth of the cost of a helper
 * call. The object is built both ways: libbpf would look for a missing function in the
 * kernel's modules, which takes CAP_SYS_ADMIN.
 */
#ifndef HAS_DIRECT_LOADS
#define HAS_DIRECT_LOADS 1
#endif

extern void *bpf_rdonly_cast(const void *pointer, u32 btf_id) __ksym;

static __always_inline u64 word_at(const void *address)
{
	u64 word = 0;

	/* Any type will do that starts with a 64-bit number. */
	if (HAS_DIRECT_LOADS)
		return ((struct timespec64 *)bpf_rdonly_cast(
				address, bpf_core_type_id_kernel(struct timespec64)))
			->tv_sec;
	bpf_probe_read_kernel(&word, sizeof(word), address);
	return word;
}

/* Like BPF_CORE_READ(), for a pointer or a long on a path that is hot. */
#define read_word(pointer, field) word_at(__builtin_preserve_access_index(&(pointer)->field))

const volatile struct bpf_config config;

struct bpf_shared shared;

#define DEFINE_RING(name)                                    \
	struct {                                             \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); \
		__uint(key_size, sizeof(int));               \
		__uint(value_size, sizeof(int));             \
	} name SEC(".maps")

DEFINE_RING(crash_rings);
DEFINE_RING(evidence_rings);
DEFINE_RING(bulk_rings);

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
#define MAX_RANGES  32
#define MAX_POINTS  8

struct range {
	u64 start, end;
	u64 budget; /* bytes to copy; unreadable pages are free */
};

/*
 * A program's working memory. Loop state lives here and not on the stack, where
 * the verifier would follow every value of it.
 */
struct scratch {
	u64 node[32]; /* a maple node */
	u64 vma, vma_last; /* find_vma()'s answer, and the last address that it holds for */
	struct mapping mapping; /* describe_vma()'s answer */
	u64 file;
	struct {
		u64 dentry, mount, root_dentry, root_mount;
		u32 end, done;
	} path;
	struct {
		u64 at, end, last_file, previous_end, removed;
		u64 points[MAX_POINTS];
		u32 nr_pushed, flags;
	} walk;
	struct range ranges[MAX_RANGES];
	u32 nr_ranges, range;
	u32 shed, bulk;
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

/* Programs interrupt one another but never themselves, so each has its own. */
enum scratch_user {
	SCRATCH_DELIVER,
	SCRATCH_GENERATE,
	SCRATCH_LOCK,
	SCRATCH_UNLOCK,
	SCRATCH_EXEC,
	SCRATCH_SURVEY,
	SCRATCH_TRACEPOINT,
	NR_SCRATCHES,
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_SCRATCHES);
	__type(key, u32);
	__type(value, struct scratch);
} scratches SEC(".maps");

/* What bpf_loop() callbacks get. */
struct loop {
	void *ctx;
	struct scratch *s;
};

static __always_inline struct scratch *scratch_get(u32 user)
{
	return bpf_map_lookup_elem(&scratches, &user);
}

static __always_inline struct cpu_state *cpu_state_get(u32 cpu)
{
	return bpf_map_lookup_elem(&cpu_states, &cpu);
}

static __always_inline void count_loss(enum loss what, u64 n)
{
	__sync_fetch_and_add(&shared.lost[what], n);
}

static __always_inline void copy_comm(char *to, struct task_struct *task)
{
	((u64 *)to)[0] = ((u64 *)task->comm)[0];
	((u64 *)to)[1] = ((u64 *)task->comm)[1];
}

static __always_inline void sample_address(struct sample *sample, struct task_struct *task)
{
	sample->start_time = task->group_leader->start_time;
	sample->pid = task->tgid;
	sample->tid = task->pid;
}

static __always_inline u64 handler_of(struct task_struct *task, int signo)
{
	struct sighand_struct *sighand = BPF_CORE_READ(task, sighand);
	struct k_sigaction *action = (void *)sighand->action +
				     (signo - 1L) * bpf_core_type_size(struct k_sigaction);

	return (u64)BPF_CORE_READ(action, sa.sa_handler);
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

/* Stamps @sample and sends it with @size bytes of payload, at most @max. 0 if it fitted. */
static __always_inline long push(void *ctx, void *rings, struct sample *sample, u16 type, u64 size,
				 const u64 max)
{
	long err;

	opaque(size);
	if (size > max)
		return -1;
	sample->type = type;
	sample->size = size;
	sample->cpu = bpf_get_smp_processor_id();
	sample->tai = bpf_ktime_get_tai_ns();
	size += sizeof(*sample);
	err = bpf_perf_event_output(ctx, rings, BPF_F_CURRENT_CPU, sample, size);
	opaque(size);
	if (err && err != -ENOSPC && size <= sizeof(*sample) + max)
		err = bpf_ringbuf_output(&spare_ring, sample, size, 0);
	return err;
}

/* What perf adds to a raw sample: its header, the size, and padding. */
#define PERF_OVERHEAD 24

static __always_inline long push_bulk(void *ctx, struct sample *sample, u16 type, u64 size,
				      const u64 max)
{
	long err = push(ctx, &bulk_rings, sample, type, size, max);
	struct cpu_state *state;

	if (config.block_above && !err) {
		state = cpu_state_get(sample->cpu);
		if (state)
			__sync_fetch_and_add(&state->written,
					     PERF_OVERHEAD + sizeof(*sample) + size);
	}
	return err;
}

static __always_inline void push_scratch(void *ctx, struct scratch *s, u16 type, u64 size)
{
	if (push_bulk(ctx, &s->sample, type, size, sizeof(s->bytes)))
		count_loss(LOST_EVENT, 1);
}

/* Sends the section in the scratch. The caller has set its scope, and s->bulk. */
static __always_inline void push_evidence(void *ctx, struct scratch *s, u16 type, u64 size)
{
	long err;

	s->section.type = type;
	s->section.size = size;
	size += sizeof(s->section);
	if (s->bulk)
		err = push_bulk(ctx, &s->sample, SAMPLE_EVIDENCE, size, sizeof(s->bytes));
	else
		err = push(ctx, &evidence_rings, &s->sample, SAMPLE_EVIDENCE, size,
			   sizeof(s->bytes));
	if (err) {
		s->shed++;
		count_loss(LOST_EVIDENCE, 1);
	}
}

struct small_event {
	struct sample sample;
	struct event_sample event;
};

static __always_inline void push_event(void *ctx, struct task_struct *task, u32 type, u64 arg0,
				       u64 arg1, u64 arg2, u64 arg3)
{
	struct small_event e = { .event = { .arg = { arg0, arg1, arg2, arg3 }, .type = type } };

	sample_address(&e.sample, task);
	copy_comm(e.event.comm, task);
	if (push_bulk(ctx, &e.sample, SAMPLE_EVENT, sizeof(e.event), sizeof(e.event)))
		count_loss(LOST_EVENT, 1);
}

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
