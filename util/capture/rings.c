// SPDX-License-Identifier: GPL-2.0-only
#include "capture/rings.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include "base/alloc.h"
#include "base/log.h"

#define MAX_SAMPLE_SIZE (64 * KiB)
#define MIN_RING_SIZE	(16 * KiB) /* the largest sample fits */

static size_t round_up_pow2(size_t size)
{
	return size <= 1 ? 1 : 2ULL << (63 - __builtin_clzll(size - 1));
}

/* A machine's share for this kind of ring, split among its CPUs within bounds. */
static size_t share(size_t total, int nr_cpus, size_t least, size_t most)
{
	return clamp(total / round_up_pow2(nr_cpus), least, most);
}

void rings__choose_sizes(const struct ring_plan *plan, int nr_cpus, size_t sizes[NR_RINGS])
{
	sizes[RING_CRASH] = share(8 * MiB, nr_cpus, 128 * KiB, MiB);
	sizes[RING_EVIDENCE] = share(32 * MiB, nr_cpus, 512 * KiB, 4 * MiB);
	sizes[RING_BULK] = plan->busy ? share(256 * MiB, nr_cpus, MiB, 16 * MiB) :
					share(16 * MiB, nr_cpus, 128 * KiB, 2 * MiB);
	sizes[RING_CONTEXT] = share(16 * MiB, nr_cpus, 256 * KiB, 4 * MiB);
	for (int kind = 0; plan->size && kind < NR_RINGS; kind++)
		sizes[kind] = round_up_pow2(max(plan->size, MIN_RING_SIZE));
	if (!plan->crash_size)
		return;
	/* A held thread can only wait between hooks, so each ring must take what one pushes. */
	sizes[RING_CRASH] = max(sizes[RING_CRASH], 64 * KiB);
	sizes[RING_EVIDENCE] = max(sizes[RING_EVIDENCE], round_up_pow2(plan->crash_size));
	sizes[RING_BULK] = max(sizes[RING_BULK], 128 * KiB);
	sizes[RING_CONTEXT] = max(sizes[RING_CONTEXT], MiB);
}

static int watch(struct rings *rings, int fd)
{
	return epoll_ctl(rings->epoll, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN }) ?
		       -errno :
		       0;
}

static int open_ring(struct rings *rings, int cpu, enum ring_kind kind)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_type = PERF_SAMPLE_RAW,
		.sample_period = 1,
		.wakeup_events = 1,
	};
	struct ring **ring = &rings->cpus[cpu].rings[kind];
	int err;

	if (kind != RING_CRASH) {
		attr.watermark = 1;
		attr.wakeup_watermark = rings->sizes[kind] / 8;
	}
	err = ring__open(ring, &attr, cpu, rings->sizes[kind]);
	if (err)
		return err;
	return watch(rings, ring__fd(*ring)) ?:
		       skeleton__set_ring(rings->skeleton, kind, cpu, ring__fd(*ring));
}

static int open_faults(struct rings *rings, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR,
		.sample_period = 1,
		.exclude_kernel = 1,
	};
	int program = skeleton__fault_program(rings->skeleton);
	struct ring **event = &rings->cpus[cpu].faults;
	int err = program < 0 ? 0 : ring__open(event, &attr, cpu, 0);

	return *event && ioctl(ring__fd(*event), PERF_EVENT_IOC_SET_BPF, program) ? -errno : err;
}

static void close_cpu(struct rings *rings, int nr)
{
	struct cpu_rings *cpu = &rings->cpus[nr];

	for (int kind = 0; kind < NR_RINGS; kind++) {
		/* BPF's reference keeps the event open, and so in the set. */
		if (cpu->rings[kind])
			epoll_ctl(rings->epoll, EPOLL_CTL_DEL, ring__fd(cpu->rings[kind]), NULL);
		ring__close(cpu->rings[kind]);
	}
	ring__close(cpu->lbr);
	ring__close(cpu->faults);
	*cpu = (struct cpu_rings){};
}

/* The crash ring comes last: once BPF can use that, the evidence has a ring too. */
static int open_cpu(struct rings *rings, int cpu)
{
	int err = 0;

	for (int kind = NR_RINGS - 1; kind >= 0 && !err; kind--)
		err = open_ring(rings, cpu, kind);
	err = err ?: open_faults(rings, cpu);
	if (!err && rings->lbr != LBR_OFF)
		lbr__open(&rings->cpus[cpu].lbr, rings->lbr, cpu);
	return err == -ENODEV ? 0 : err; /* it is offline */
}

int rings__open(struct rings *rings, struct skeleton *skeleton, const size_t sizes[NR_RINGS],
		enum lbr_mode lbr)
{
	int err;

	*rings = (struct rings){
		.skeleton = skeleton,
		.nr_cpus = possible_cpus(),
		.lbr = lbr,
		.sample = xzalloc(MAX_SAMPLE_SIZE),
		.epoll = epoll_create1(EPOLL_CLOEXEC),
	};
	rings->cpus = xzalloc(rings->nr_cpus * sizeof(*rings->cpus));
	for (int kind = 0; kind < NR_RINGS; kind++)
		rings->sizes[kind] = sizes[kind];
	err = watch(rings, skeleton__spare_fd(skeleton));
	for (int cpu = 0; cpu < rings->nr_cpus && !err; cpu++)
		err = open_cpu(rings, cpu);
	return err;
}

void rings__close(struct rings *rings)
{
	if (!rings->cpus)
		return;
	for (int cpu = 0; cpu < rings->nr_cpus; cpu++)
		close_cpu(rings, cpu);
	close_at(&rings->epoll);
	free(rings->cpus);
	free(rings->sample);
	*rings = (struct rings){};
}

static void take_raw(void *arg, size_t size)
{
	struct rings *rings = arg;
	struct sample *sample = rings->sample;

	if (size < sizeof(*sample) || size - sizeof(*sample) < sample->size)
		return;
	if (sample->type == SAMPLE_CRASH) {
		if (!rings->skips_are_current)
			skips__update(&rings->skips, rings->skeleton);
		rings->skips_are_current = true;
		skips__mark_crash(&rings->skips, sample);
	}
	rings->take(rings->take_arg, sample);
}

static void take_copy(void *arg, const struct sample *sample)
{
	struct rings *rings = arg;
	size_t size = min(sizeof(*sample) + sample->size, MAX_SAMPLE_SIZE);

	rings->skips_are_current = false;
	memcpy(rings->sample, sample, size);
	take_raw(rings, size);
}

static void take_spare(void *arg, const struct sample *sample)
{
	struct rings *rings = arg;

	rings->cpus[sample->cpu].stale = true;
	take_copy(rings, sample);
}

static void flush_batch(struct rings *rings, int cpu)
{
	struct cpu_state *state = skeleton__cpu_state(rings->skeleton, cpu);

	if (!__atomic_load_n(&state->nr_entries, __ATOMIC_ACQUIRE) ||
	    skeleton__flush_faults(rings->skeleton, cpu) != -ENXIO)
		return;
	/* It is offline, so nobody else is using its batch. */
	state->sample.type = SAMPLE_FAULTS;
	state->sample.size = state->nr_entries * sizeof(*state->batch);
	rings->take(rings->take_arg, &state->sample);
	state->nr_entries = state->nr_faults = state->owner[0] = 0;
}

static void drain_ring(struct rings *rings, int cpu, enum ring_kind kind)
{
	rings->skips_are_current = false;
	if (rings->cpus[cpu].rings[kind])
		ring__drain(rings->cpus[cpu].rings[kind], rings->sample, take_raw, rings);
}

static void drain_bulk(struct rings *rings, int cpu)
{
	struct cpu_state *state = skeleton__cpu_state(rings->skeleton, cpu);
	u64 written;

	/* Make room first, so that the flush cannot fail. */
	drain_ring(rings, cpu, RING_BULK);
	flush_batch(rings, cpu);
	written = __atomic_load_n(&state->written, __ATOMIC_ACQUIRE);
	drain_ring(rings, cpu, RING_BULK);
	if (state->consumed != written)
		__atomic_store_n(&state->consumed, written, __ATOMIC_RELEASE);
}

/* An event dies when its CPU goes offline, and stays dead. */
static void renew(struct rings *rings, int cpu)
{
	int err;

	for (int kind = 0; kind < NR_RINGS; kind++)
		drain_ring(rings, cpu, kind);
	close_cpu(rings, cpu);
	err = open_cpu(rings, cpu);
	if (err)
		say_verbose("CPU %d has no rings of its own: %s", cpu, strerror(-err));
}

void rings__drain(struct rings *rings, sample_fn *take, void *arg)
{
	rings->take = take;
	rings->take_arg = arg;
	skeleton__rearm_doorbell(rings->skeleton);
	/* Crashes first: whatever one of them refers to is then already in its ring. */
	for (int cpu = 0; cpu < rings->nr_cpus; cpu++)
		drain_ring(rings, cpu, RING_CRASH);
	for (int cpu = 0; cpu < rings->nr_cpus; cpu++) {
		drain_bulk(rings, cpu);
		drain_ring(rings, cpu, RING_EVIDENCE);
		drain_ring(rings, cpu, RING_CONTEXT);
	}
	skeleton__drain_spare(rings->skeleton, take_spare, rings);
	for (int cpu = 0; cpu < rings->nr_cpus; cpu++) {
		if (!rings->cpus[cpu].stale)
			continue;
		renew(rings, cpu);
		/* What it pushed meanwhile is no reason to renew it again. */
		skeleton__drain_spare(rings->skeleton, take_copy, rings);
	}
}

bool rings__lbr_is_active(const struct rings *rings)
{
	for (int cpu = 0; rings->lbr != LBR_OFF && cpu < rings->nr_cpus; cpu++) {
		const struct cpu_rings *own = &rings->cpus[cpu];

		if (own->rings[RING_CRASH] && !(own->lbr && lbr__is_active(own->lbr)))
			return false;
	}
	return true;
}
