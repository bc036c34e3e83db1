// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the programs that the options need, and loads and attaches them. */
#include "capture/skeleton-private.h"
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <errno.h>
#include <sys/mman.h>
#include "base/files.h"
#include "base/text.h"
#include "capture/closer.h"
#include "capture/kernel-btf.h"
#include "capture/libbpf.h"
#include "capture/parallel-load.h"
#include "capture/tracefs.h"
#include "segvmon-6.1.skel.h"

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
