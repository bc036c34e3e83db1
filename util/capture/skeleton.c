// SPDX-License-Identifier: GPL-2.0-only
/* The maps and globals of the programs, once they are loaded. */
#include "capture/skeleton-private.h"
#include <bpf/bpf.h>
#include <errno.h>
#include "base/buffer.h"
#include "base/clock.h"
#include "base/syscalls.h"
#include "capture/libbpf.h"

int skeleton__fault_program(const struct skeleton *skeleton)
{
	const struct bpf_program *program = skeleton->bpf->progs.on_page_fault;

	return bpf_program__type(program) == BPF_PROG_TYPE_PERF_EVENT ? bpf_program__fd(program) :
									-1;
}

int skeleton__set_ring(struct skeleton *skeleton, enum ring_kind kind, int cpu, int perf_fd)
{
	struct bpf_map *const maps[NR_RINGS] = {
		[RING_CRASH] = skeleton->bpf->maps.crash_rings,
		[RING_EVIDENCE] = skeleton->bpf->maps.evidence_rings,
		[RING_BULK] = skeleton->bpf->maps.bulk_rings,
		[RING_CONTEXT] = skeleton->bpf->maps.context_rings,
	};

	return bpf_map_update_elem(bpf_map__fd(maps[kind]), &cpu, &perf_fd, BPF_ANY);
}

int skeleton__mark_process(struct skeleton *skeleton, u32 local_pid, u32 flags)
{
	struct process_state state = { .since = tai_ns(), .flags = flags };
	int pidfd __close = sys_pidfd_open((pid_t)local_pid);

	if (pidfd < 0)
		return -errno;
	return bpf_map_update_elem(bpf_map__fd(skeleton->bpf->maps.processes), &pidfd, &state,
				   BPF_NOEXIST);
}

/* Passes on the whole samples at the start of @stream, and drops them from it. */
static void take_samples(struct buffer *stream, sample_fn *take, void *arg)
{
	struct buffer aligned __buffer = {};
	struct sample sample;
	size_t done = 0;

	while (stream->size - done >= sizeof(sample)) {
		memcpy(&sample, stream->data + done, sizeof(sample));
		if (stream->size - done < sizeof(sample) + sample.size)
			break;
		aligned.size = 0;
		buffer__add(&aligned, stream->data + done, sizeof(sample) + sample.size);
		take(arg, (const void *)aligned.data);
		done += aligned.size;
	}
	buffer__consume(stream, done);
}

static int run_iterator(struct bpf_program *program, sample_fn *take, void *arg)
{
	struct buffer stream __buffer = {};
	int err = iterator__run(program, NULL, &stream);

	take_samples(&stream, take, arg);
	return err;
}

int skeleton__survey(struct skeleton *skeleton, sample_fn *take, void *arg)
{
	struct bpf_program *threads = skeleton->bpf->progs.survey_threads;
	int err = bpf_program__autoload(threads) ? run_iterator(threads, take, arg) : 0;

	return err ?: run_iterator(skeleton->bpf->progs.survey_modules, take, arg);
}

void skeleton__enable(struct skeleton *skeleton, bool enabled)
{
	__atomic_store_n(&skeleton->bpf->bss->shared.enabled, enabled, __ATOMIC_SEQ_CST);
}

void skeleton__rearm_doorbell(struct skeleton *skeleton)
{
	if (__atomic_load_n(&skeleton->bpf->bss->shared.doorbell_rung, __ATOMIC_SEQ_CST))
		__atomic_store_n(&skeleton->bpf->bss->shared.doorbell_rung, 0, __ATOMIC_SEQ_CST);
}

void skeleton__set_files_missing(struct skeleton *skeleton, bool are_missing)
{
	__atomic_store_n(&skeleton->bpf->bss->shared.files_are_missing, are_missing,
			 __ATOMIC_RELAXED);
}

struct cpu_state *skeleton__cpu_state(struct skeleton *skeleton, int cpu)
{
	return &skeleton->cpus[cpu];
}

int skeleton__flush_faults(struct skeleton *skeleton, int cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	return bpf_prog_test_run_opts(bpf_program__fd(skeleton->bpf->progs.flush_faults), &opts);
}

int skeleton__spare_fd(const struct skeleton *skeleton)
{
	return bpf_map__fd(skeleton->bpf->maps.spare_ring);
}

void skeleton__drain_spare(struct skeleton *skeleton, sample_fn *take, void *arg)
{
	skeleton->take = take;
	skeleton->take_arg = arg;
	ring_buffer__consume(skeleton->spare);
}

void skeleton__time_signals(struct skeleton *skeleton, u64 mask, u32 command)
{
	skeleton->bpf->bss->recorder_pid = getpid();
	skeleton->bpf->bss->command_pid = command;
	__atomic_store_n(&skeleton->bpf->bss->relayed_signals, mask, __ATOMIC_RELEASE);
}

struct signal_times skeleton__signal_times(const struct skeleton *skeleton, int signo)
{
	return (struct signal_times){
		__atomic_load_n(&skeleton->bpf->bss->sent_to_recorder[signo - 1], __ATOMIC_ACQUIRE),
		__atomic_load_n(&skeleton->bpf->bss->sent_to_command[signo - 1], __ATOMIC_ACQUIRE),
	};
}

u64 skeleton__lost(const struct skeleton *skeleton, enum loss what)
{
	return __atomic_load_n(&skeleton->bpf->bss->shared.lost[what], __ATOMIC_RELAXED);
}

struct skipped_runs skeleton__skipped_runs(const struct skeleton *skeleton)
{
	struct skipped_runs skipped = {};
	struct bpf_program *program;

	bpf_object__for_each_program(program, skeleton->bpf->obj) {
		struct bpf_prog_info info = {};
		u32 size = sizeof(info);

		if (!bpf_program__autoload(program) ||
		    bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			continue;
		if (program == skeleton->bpf->progs.on_tracepoint)
			skipped.of_tracepoints += info.recursion_misses;
		else
			skipped.of_hooks += info.recursion_misses;
	}
	return skipped;
}

u64 skeleton__deliveries(const struct skeleton *skeleton)
{
	return __atomic_load_n(&skeleton->bpf->bss->shared.deliveries, __ATOMIC_ACQUIRE);
}

bool skeleton__sites_changed(struct skeleton *skeleton)
{
	return __atomic_exchange_n(&skeleton->bpf->bss->shared.sites_dirty, 0, __ATOMIC_SEQ_CST);
}

u64 skeleton__for_each_site(struct skeleton *skeleton, site_fn *visit, void *arg)
{
	for (u32 nr = 0; nr < MAX_SITES; nr++) {
		struct site_slot *slot = &skeleton->sites[nr], copy;

		if (!__atomic_load_n(&slot->key.pid, __ATOMIC_ACQUIRE))
			continue;
		copy = *slot;
		if (!visit(arg, nr, &copy))
			continue;
		*slot = (struct site_slot){ .tag = copy.tag };
		__atomic_store_n(&slot->tag, 0, __ATOMIC_RELEASE);
	}
	return __atomic_load_n(&skeleton->bpf->bss->shared.handled_without_site, __ATOMIC_RELAXED);
}
