/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sets up the kernel side from the user's choices. The functions that return an int return 0,
 * or log the error and return a negative errno.
 */
#ifndef SEGVMON_CAPTURE_CAPTURE_H
#define SEGVMON_CAPTURE_CAPTURE_H

#include "capture/aim.h"
#include "capture/block.h"
#include "capture/rings.h"
#include "capture/target.h"
#include "capture/tracepoints.h"
#include "model/metadata.h"
#include "model/limits.h"

enum fault_mode {
	FAULTS_LAST,
	FAULTS_ALL,
	FAULTS_NONE,
};

struct capture_options {
	struct target target;
	bool is_command; /* the target is our one child, which has not run exec yet */
	struct tracepoints tracepoints;
	enum fault_mode faults;
	enum lbr_mode lbr;
	u64 signals; /* 0 is the default */
	u64 stack_size, ring_size;
	bool stack_size_is_given; /* and so no more is copied of a deep stack */
	u64 off_cpu_ns; /* 0 for off */
	bool block;
	struct aim aim;
};

struct capture {
	const struct capture_options *options;
	struct skeleton *skeleton;
	struct rings rings;
	struct block block;
	struct watch watch;
	const char *no_lbr; /* why, or NULL */
	struct lbr_followers lbr_followers;
};

static inline bool capture_options__stream(const struct capture_options *options)
{
	return options->faults == FAULTS_ALL || options->off_cpu_ns || options->tracepoints.list.nr;
}

/* Whether the kernel can preempt the hooks as we would attach them; if so, why. */
const char *capture__why_preemptible(void);

/* Loads and attaches, but leaves it disabled. Whatever it returns, call capture__close(). */
int capture__open(struct capture *capture, const struct capture_options *options);
void capture__close(struct capture *capture);
/* Enables it, finds the targets that exist, and passes on their modules. */
int capture__start(struct capture *capture, sample_fn *take, void *arg);
void capture__stop(struct capture *capture);

/* All but the version. */
void capture__describe_host(const struct capture *capture, struct host *host);
/* The kernel's totals. @thorough costs a system call for each program. */
struct counters capture__losses(struct capture *capture, bool thorough);
size_t capture__ring_bytes(const struct capture *capture);

#endif
