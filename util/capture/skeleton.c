// SPDX-License-Identifier: GPL-2.0-only
#include "capture/skeleton.h"
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include "base/buffer.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/syscalls.h"
#include "base/text.h"
#include "base/vec.h"
#include "capture/closer.h"
#include "capture/kernel-btf.h"
#include "capture/parallel-load.h"
#include "capture/tracefs.h"
#include "segvmon-6.1.skel.h"
#include "segvmon.skel.h"
#include "capture/libbpf.h"

struct skeleton {
	struct segvmon_bpf *bpf;
	struct cpu_state *cpus;
	struct site_slot *sites;
	struct ring_buffer *spare;
	sample_fn *take; /* while the spare ring is drained */
	void *take_arg;
	VEC(struct bpf_link *) classic_links;
};

/* The hooks that have a classic twin. */
static const struct twin {
	const char *tracepoint, *fast, *classic;
} twins[] = {
	{ "mmap_lock/mmap_lock_acquire_returned", "on_mmap_lock", "classic_mmap_lock" },
	{ "mmap_lock/mmap_lock_released", "on_mmap_unlock", "classic_mmap_unlock" },
	{ "mmap/vm_unmapped_area", "on_area_found", "classic_area_found" },
	{ "sched/sched_process_fork", "on_fork", "classic_fork" },
	{ "sched/sched_process_exec", "on_exec", "classic_exec" },
	{ "sched/sched_process_exit", "on_exit", "classic_exit" },
};

static const char *const stage_names[NR_STAGES] = {
	[STAGE_PLAN] = "plan",		[STAGE_EVIDENCE] = "evidence",
	[STAGE_OWN_SCRIPT] = "scripts", [STAGE_POINTEES] = "pointees",
	[STAGE_THREADS] = "threads",	[STAGE_OTHER_SCRIPTS] = "scripts",
	[STAGE_CONTEXT] = "context",	[STAGE_SEND] = "send",
};

int possible_cpus(void)
{
	return libbpf_num_possible_cpus();
}

bool bpf_may_read_kernel(void)
{
	/* libbpf's own probe goes by the verifier's wording, which has changed. */
	const struct bpf_insn probe[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_1, .imm = -8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = 8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ BPF_JMP | BPF_EXIT },
	};
	int fd __close = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", probe,
				       ARRAY_SIZE(probe), NULL);

	return fd != -EINVAL;
}

static int take_spare(void *arg, void *data, size_t size __maybe_unused)
{
	struct skeleton *skeleton = arg;

	skeleton->take(skeleton->take_arg, data);
	return 0;
}

bool skeleton__can_use_classic(void)
{
	int tracefs __close = tracefs__open();

	return tracefs >= 0 && tracefs__find_id(tracefs, twins[0].tracepoint) > 0;
}

static void choose_twin(struct bpf_object *object, const struct twin *twin, bool classic)
{
	struct bpf_program *fast = bpf_object__find_program_by_name(object, twin->fast);
	bool wanted = bpf_program__autoload(fast);

	bpf_program__set_autoload(fast, wanted && !classic);
	bpf_program__set_autoload(bpf_object__find_program_by_name(object, twin->classic),
				  wanted && classic);
}

static struct bpf_program *find_stage(const struct segvmon_bpf *bpf, enum stage stage, bool classic)
{
	return bpf_object__find_program_by_name(
		bpf->obj, textf("%sstage_%s", classic ? "classic_" : "", stage_names[stage]).s);
}

static int chain_stages(const struct segvmon_bpf *bpf, bool classic)
{
	int programs = bpf_map__fd(classic ? bpf->maps.classic_stages : bpf->maps.stages), err = 0;

	for (u32 stage = 0; stage < NR_STAGES && !err; stage++)
		err = bpf_map_update_elem(
			programs, &stage,
			&(int){ bpf_program__fd(find_stage(bpf, stage, classic)) }, BPF_ANY);
	return err;
}

/* What is not loaded costs nothing. */
static void choose_programs(struct segvmon_bpf *bpf, const struct skeleton_plan *plan)
{
	const struct bpf_config *config = &plan->config;

	bpf_program__set_autoload(bpf->progs.survey_modules, plan->with_survey);
	bpf_program__set_autoload(bpf->progs.survey_threads,
				  plan->with_survey && config->off_cpu_ns);
	bpf_program__set_autoload(bpf->progs.snapshot_branches, config->lbr);
	bpf_program__set_autoload(bpf->progs.on_page_fault, config->faults);
	bpf_program__set_autoload(bpf->progs.flush_faults, config->all_faults);
	bpf_program__set_autoload(bpf->progs.on_area_found, config->all_faults);
	bpf_program__set_autoload(bpf->progs.on_mmap_unlock, config->all_faults);
	bpf_program__set_autoload(bpf->progs.on_switch, config->off_cpu_ns);
	bpf_program__set_autoload(bpf->progs.on_tracepoint, plan->with_tracepoints);
	bpf_program__set_autoattach(bpf->progs.survey_modules, false);
	bpf_program__set_autoattach(bpf->progs.survey_threads, false);
	for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
		choose_twin(bpf->obj, &twins[i], plan->classic);
	for (u32 stage = 0; stage < NR_STAGES; stage++)
		bpf_program__set_autoload(find_stage(bpf, stage, true), plan->classic);
}

static size_t size_of_array(const struct bpf_map *map)
{
	return (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
}

static void *share_array(const struct bpf_map *map)
{
	void *shared = mmap(NULL, size_of_array(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map), 0);

	return shared == MAP_FAILED ? NULL : shared;
}

/* The two builds have the same maps and programs, so one skeleton serves both. */
static struct segvmon_bpf *open_object(bool direct_loads, const char *btf_path)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .btf_custom_path = btf_path);
	struct segvmon_bpf *bpf = xzalloc(sizeof(*bpf));
	int err = segvmon_bpf__create_skeleton(bpf);

	if (!err && !direct_loads)
		bpf->skeleton->data = segvmon_6_1__elf_bytes(&bpf->skeleton->data_sz);
	err = err ?: bpf_object__open_skeleton(bpf->skeleton, &options);
	if (!err)
		return bpf;
	segvmon_bpf__destroy(bpf);
	errno = -err;
	return NULL;
}

static int write_excerpt(int fd, const struct segvmon_bpf *bpf)
{
	struct btf *excerpt = btf_excerpt(kernel_btf(), bpf_object__btf(bpf->obj));
	u32 size = 0;
	const void *data = excerpt ? btf__raw_data(excerpt, &size) : NULL;
	int err = data ? write_all(fd, data, size) : -ENOMEM;

	btf__free(excerpt);
	return err;
}

static int load_object(struct skeleton *skeleton, const struct skeleton_plan *plan)
{
	int excerpt __close = memfd_create("btf", MFD_CLOEXEC);
	struct text path = textf("/proc/self/fd/%d", excerpt);
	bool has_excerpt = !access(path.s, R_OK);
	struct segvmon_bpf *bpf = open_object(plan->direct_loads, has_excerpt ? path.s : NULL);
	int err;

	if (!bpf)
		return -errno;
	skeleton->bpf = bpf;
	bpf->rodata->config = plan->config;
	bpf->rodata->config.word_type = btf__find_by_name_kind(kernel_btf(), "timespec64",
							       BTF_KIND_STRUCT);
	choose_programs(bpf, plan);
	bpf_map__set_max_entries(bpf->maps.cpu_states, possible_cpus());
	err = has_excerpt ? write_excerpt(excerpt, bpf) : 0;
	err = err ?: parallel_load__finish(segvmon_bpf__load(bpf));
	err = err ?: chain_stages(bpf, false);
	return err || !plan->classic ? err : chain_stages(bpf, true);
}

int skeleton__load(struct skeleton **loaded, const struct skeleton_plan *plan)
{
	struct skeleton *skeleton = *loaded = xzalloc(sizeof(*skeleton));
	struct segvmon_bpf *bpf;
	int err;

	libbpf__log_if_verbose();
	err = parallel_load__prepare() ?: load_object(skeleton, plan);
	kernel_btf__forget();
	bpf = skeleton->bpf;
	if (err)
		return err;
	skeleton->cpus = share_array(bpf->maps.cpu_states);
	skeleton->sites = share_array(bpf->maps.sites);
	if (!skeleton->cpus || !skeleton->sites)
		return -errno;
	skeleton->spare = ring_buffer__new(skeleton__spare_fd(skeleton), take_spare, skeleton,
					   NULL);
	return skeleton->spare ? 0 : -errno;
}

static void detach_classic(struct skeleton *skeleton)
{
	VEC(int) fds = {};
	int closer;

	vec__for_each(link, &skeleton->classic_links)
		vec__push(&fds, bpf_link__fd(*link));
	closer = closer__start(fds.at, fds.nr);
	vec__for_each(link, &skeleton->classic_links)
		bpf_link__destroy(*link);
	close_at(&closer);
	vec__exit(&skeleton->classic_links);
	vec__exit(&fds);
}

void skeleton__detach(struct skeleton *skeleton)
{
	detach_classic(skeleton);
	if (skeleton->bpf)
		segvmon_bpf__detach(skeleton->bpf);
}

void skeleton__delete(struct skeleton *skeleton)
{
	if (!skeleton)
		return;
	skeleton__detach(skeleton);
	ring_buffer__free(skeleton->spare);
	if (skeleton->cpus)
		munmap(skeleton->cpus, size_of_array(skeleton->bpf->maps.cpu_states));
	if (skeleton->sites)
		munmap(skeleton->sites, size_of_array(skeleton->bpf->maps.sites));
	segvmon_bpf__destroy(skeleton->bpf);
	free(skeleton);
}

/* Takes over @perf_fd. */
static int attach_classic(struct skeleton *skeleton, struct bpf_program *program, int perf_fd,
			  u64 cookie)
{
	LIBBPF_OPTS(bpf_perf_event_opts, opts, .bpf_cookie = cookie);
	int fd __close = perf_fd;
	struct bpf_link *link = bpf_program__attach_perf_event_opts(program, fd, &opts);

	if (!link)
		return -errno;
	take_fd(&fd);
	vec__push(&skeleton->classic_links, link);
	return 0;
}

static int attach_twin(struct skeleton *skeleton, const struct twin *twin, int *tracefs)
{
	struct bpf_program *program = bpf_object__find_program_by_name(skeleton->bpf->obj,
								       twin->classic);
	int id, fd;

	if (!bpf_program__autoload(program))
		return 0;
	if (*tracefs < 0)
		*tracefs = tracefs__open();
	id = tracefs__find_id(*tracefs, twin->tracepoint);
	fd = id < 0 ? id : tracefs__open_anchor(id);
	return fd < 0 ? fd : attach_classic(skeleton, program, fd, 0);
}

int skeleton__attach(struct skeleton *skeleton)
{
	int err = segvmon_bpf__attach(skeleton->bpf);
	int tracefs __close = -1;

	for (size_t i = 0; i < ARRAY_SIZE(twins) && !err; i++)
		err = attach_twin(skeleton, &twins[i], &tracefs);
	return err;
}

int skeleton__attach_tracepoint(struct skeleton *skeleton, int perf_fd, u32 index)
{
	return attach_classic(skeleton, skeleton->bpf->progs.on_tracepoint, perf_fd, index);
}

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
