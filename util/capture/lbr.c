// SPDX-License-Identifier: GPL-2.0-only
#include "capture/lbr.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

/* The kernel leaves the LBR off for an event with no period. */
#define NEVER (1ULL << 62)

int lbr__open(struct ring **event, enum lbr_mode mode, int cpu)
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
	return ring__open(event, &attr, cpu, 0);
}

const char *lbr__probe(enum lbr_mode mode, int cpu)
{
	struct ring *event;
	bool active;
	int err;

	if (mode == LBR_OFF)
		return "switched off with --lbr=off";
	err = lbr__open(&event, mode, cpu);
	if (err == -EACCES || err == -EPERM)
		return "not permitted; it needs CAP_PERFMON";
	if (err && err != -EBUSY)
		return "this CPU or hypervisor offers none";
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
