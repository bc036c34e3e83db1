// SPDX-License-Identifier: GPL-2.0-only
/* Loads and attaches every optional program; with --lbr the LBR's too, though there be none. */
#include "base/log.h"
#include "capture/capture.h"
#include "capture/features.h"

static int load(bool classic, bool lbr)
{
	struct skeleton_plan plan = {
		.config = { .signals = ~0ULL,
			    .block_above = MiB,
			    .off_cpu_ns = 1,
			    .target = TARGET_TASKS,
			    .stack_size = DEFAULT_STACK_SIZE,
			    .sigframe_size = 4 * KiB,
			    .faults = 1,
			    .all_faults = 1,
			    .stream = 1,
			    .lbr = lbr },
		.with_tracepoints = true,
		.with_survey = true,
		.direct_loads = kernel_features()->direct_loads,
		.classic = classic,
	};
	struct skeleton *skeleton;
	int err = skeleton__load(&skeleton, &plan) ?: skeleton__attach(skeleton);

	skeleton__delete(skeleton);
	return err ? fail(err, "cannot load the programs: %s", strerror(-err)) : 0;
}

int main(int argc, char **argv)
{
	bool lbr = argc > 1 && !strcmp(argv[1], "--lbr");

	log__set_verbose(true);
	return load(false, lbr) || (kernel_features()->preempts_hooks && load(true, lbr));
}
