// SPDX-License-Identifier: GPL-2.0-only
#include "capture/lbr.h"
#include <bpf/bpf.h>
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "arch/native.h"
#include "base/files.h"
#include "base/log.h"
#include "base/proc.h"
#include "base/text.h"

/* The kernel leaves the LBR off for an event with no period. */
#define NEVER (1ULL << 62)
/* Each takes a descriptor, which the binaries need more. */
#define MAX_FOLLOWERS 512
#define PMU_FOLDER    "/sys/bus/event_source/devices"

static struct perf_event_attr describe_event(enum lbr_mode mode)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = NEVER,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
		.pinned = 1,
	};

	if (mode == LBR_ALL)
		attr.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL;
	return attr;
}

int lbr__open(struct ring **event, enum lbr_mode mode, int cpu)
{
	struct perf_event_attr attr = describe_event(mode);

	return ring__open(event, &attr, cpu, 0);
}

int lbr__try_snapshot(void)
{
	const int size = sizeof(struct perf_branch_entry);
	const struct bpf_insn program[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_1, .imm = -size },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = size },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, .imm = 0 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_branch_snapshot },
		{ BPF_JMP | BPF_EXIT },
	};
	int fd __close = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "try_snapshot", "GPL", program,
				       ARRAY_SIZE(program), NULL);
	LIBBPF_OPTS(bpf_test_run_opts, run);

	if (fd < 0)
		return fd;
	return bpf_prog_test_run_opts(fd, &run) ?: min((int)run.retval, 0);
}

const char *lbr__probe(enum lbr_mode mode, int cpu)
{
	struct ring *event;
	bool active;
	int err;

	if (mode == LBR_OFF)
		return "switched off with --lbr=off";
	if (!native__reads_branches())
		return LBR_NOT_OFFERED;
	err = lbr__open(&event, mode, cpu);
	if (err == -EACCES || err == -EPERM)
		return "not permitted; it needs CAP_PERFMON";
	if (err && err != -EBUSY)
		return LBR_NOT_OFFERED;
	active = !err && lbr__is_active(event);
	ring__close(event);
	if (!active)
		return "another program is using it";
	/* That perf can sample branches does not mean that BPF can read them. */
	return lbr__try_snapshot() ? "this kernel does not let BPF read this CPU's branches" : NULL;
}

bool lbr__is_active(const struct ring *event)
{
	__u64 count;

	/* A pinned event that has lost its counter reads as empty. */
	return read(ring__fd(event), &count, sizeof(count)) > 0;
}

void core_pmus__list(struct core_pmus *pmus, const char *folder)
{
	glob_t found = {};

	glob(textf("%s/cpu_*/type", folder).s, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *type __free = read_line(found.gl_pathv[i]);

		if (type)
			vec__push(&pmus->types, strtoul(type, NULL, 10));
	}
	globfree(&found);
	if (!pmus->types.nr)
		vec__push(&pmus->types, 0);
}

static int follow_on(struct lbr_followers *followers, enum lbr_mode mode, u32 tid, u64 pmu)
{
	struct perf_event_attr attr = describe_event(mode);
	int fd;

	if (followers->fds.nr == MAX_FOLLOWERS)
		return -EMFILE;
	attr.config |= pmu << PERF_PMU_TYPE_SHIFT;
	attr.inherit = 1;
	fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return errno == ESRCH ? 0 : -errno;
	vec__push(&followers->fds, fd);
	return 0;
}

void lbr_followers__add(struct lbr_followers *followers, enum lbr_mode mode, u32 pid)
{
	struct pids threads = {};
	int err = 0;

	/* A command can be recorded where /proc is another pid namespace's. */
	if (proc_is_ours())
		proc__list(textf("/proc/%u/task", pid).s, &threads);
	else
		vec__push(&threads.list, pid);
	if (!followers->pmus.types.nr)
		core_pmus__list(&followers->pmus, PMU_FOLDER);
	vec__for_each(tid, &threads.list) {
		vec__for_each(pmu, &followers->pmus.types)
			err = follow_on(followers, mode, *tid, *pmu) ?: err;
	}
	if (err)
		say_verbose("not every thread of process %u has the LBR: %s", pid, strerror(-err));
	vec__exit(&threads.list);
}

void lbr_followers__exit(struct lbr_followers *followers)
{
	vec__for_each(fd, &followers->fds)
		close(*fd);
	vec__exit(&followers->fds);
	vec__exit(&followers->pmus.types);
}
