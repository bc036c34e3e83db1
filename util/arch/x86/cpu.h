/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU's model and features, as recorded on one machine and judged on another. */
#ifndef SEGVMON_ARCH_X86_CPU_H
#define SEGVMON_ARCH_X86_CPU_H

#include "model/host.h"

/* Fills in cpu and cpu_features from the CPU that we run on. */
void cpu__describe(struct host *host);
/* The most that the kernel writes for one signal frame. */
u32 cpu__sigframe_size(void);

enum feature_state {
	FEATURE_UNKNOWN,
	FEATURE_MISSING,
	FEATURE_PRESENT,
};

/*
 * Whether @host has what the decoder's instruction set @isa needs. *@feature is
 * its name in /proc/cpuinfo, or NULL with FEATURE_UNKNOWN.
 */
enum feature_state cpu__has(const struct host *host, const char *isa, const char **feature);

#endif
