/* SPDX-License-Identifier: GPL-2.0-only */
/* The rings of every CPU, and their LBR events. A CPU that comes online later gets its own. */
#ifndef SEGVMON_CAPTURE_RINGS_H
#define SEGVMON_CAPTURE_RINGS_H

#include "capture/lbr.h"
#include "capture/skips.h"

struct cpu_rings {
	struct ring *rings[NR_RINGS]; /* all NULL if it has never been online */
	struct ring *lbr;
	struct ring *faults; /* where no tracepoint has them */
	bool stale; /* it has used the spare ring */
};

struct rings {
	struct skeleton *skeleton;
	struct cpu_rings *cpus;
	int nr_cpus;
	int epoll; /* readable when there is something urgent to drain */
	size_t sizes[NR_RINGS];
	enum lbr_mode lbr; /* of the CPUs' own events */
	struct skips skips;
	bool skips_are_current;
	void *sample;
	sample_fn *take;
	void *take_arg;
};

struct ring_plan {
	size_t size; /* of each ring, as the user asked; or 0 */
	bool busy; /* the bulk rings will carry a stream */
	size_t crash_size; /* with --block, the most that one crash needs; else 0 */
};

/* Sizes that suit a machine with @nr_cpus. */
void rings__choose_sizes(const struct ring_plan *plan, int nr_cpus, size_t sizes[NR_RINGS]);

/* Returns 0 or a negative errno; either way, call rings__close(). Takes all zeros too. */
int rings__open(struct rings *rings, struct skeleton *skeleton, const size_t sizes[NR_RINGS],
		enum lbr_mode lbr);
void rings__close(struct rings *rings);
/* Passes on all that was pushed, or batched, before the call. */
void rings__drain(struct rings *rings, sample_fn *take, void *arg);
/* False if the CPUs have LBR events, and one of them has been pushed out. */
bool rings__lbr_is_active(const struct rings *rings);

#endif
