// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "base/log.h"
#include "capture/skips.h"

void skips__update(struct skips *skips, const struct skeleton *skeleton)
{
	struct skipped_runs now = skeleton__skipped_runs(skeleton);

	if (now.of_hooks && !skips->noticed)
		say("warning: the kernel has skipped runs of the BPF programs, so crashes or their "
		    "evidence may be missing; they are counted, and `segvmon check` may say why");
	if (now.of_hooks > skips->runs.of_hooks)
		skips->noticed = monotonic_ns();
	skips->runs = now;
}

void skips__mark_crash(const struct skips *skips, struct sample *crash)
{
	struct section *first = (void *)(crash + 1);
	struct victim *victim = (void *)(first + 1);

	if (!skips->noticed || crash->size < sizeof(*first) + sizeof(*victim))
		return;
	/* A forked process has its parent's history too. */
	if (skips->noticed >= victim->start_time || (victim->flags & VICTIM_FORKED))
		victim->flags |= VICTIM_RUNS_SKIPPED;
}
