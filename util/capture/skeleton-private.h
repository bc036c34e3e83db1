/* SPDX-License-Identifier: GPL-2.0-only */
/* What skeleton-load.c makes, and skeleton.c uses. */
#ifndef SEGVMON_CAPTURE_SKELETON_PRIVATE_H
#define SEGVMON_CAPTURE_SKELETON_PRIVATE_H

#include "base/vec.h"
#include "capture/skeleton.h"
#include "segvmon.skel.h"

struct skeleton {
	struct segvmon_bpf *bpf;
	struct cpu_state *cpus;
	struct site_slot *sites;
	struct ring_buffer *spare;
	sample_fn *take; /* while the spare ring is drained */
	void *take_arg;
	VEC(struct bpf_link *) classic_links;
};

#endif
