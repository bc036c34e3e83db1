// SPDX-License-Identifier: GPL-2.0-only
#include "capture/lbr.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "arch/native.h"
#include "base/log.h"
#include "base/proc.h"
#include "base/text.h"

/* The kernel leaves the LBR off for an event with no period. */
#define NEVER (1ULL << 62)
/* Each takes a descriptor, which the binaries need more. */
#define MAX_FOLLOWERS 512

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
	return active ? NULL : "another program is using it";
}

bool lbr__is_active(const struct ring *event)
{
	__u64 count;

	/* A pinned event that has lost its counter reads as empty. */
	return read(ring__fd(event), &count, sizeof(count)) > 0;
}

static int follow_thread(struct lbr_followers *followers, enum lbr_mode mode, u32 tid)
{
	struct perf_event_attr attr = describe_event(mode);
	int fd;

	if (followers->fds.nr == MAX_FOLLOWERS)
		return -EMFILE;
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
	for (size_t i = 0; i < threads.list.nr && !err; i++)
		err = follow_thread(followers, mode, threads.list.at[i]);
	if (err)
		say_verbose("not every thread of process %u has the LBR: %s", pid, strerror(-err));
	vec__exit(&threads.list);
}

void lbr_followers__exit(struct lbr_followers *followers)
{
	vec__for_each(fd, &followers->fds)
		close(*fd);
	vec__exit(&followers->fds);
}
