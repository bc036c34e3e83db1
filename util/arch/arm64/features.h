/* SPDX-License-Identifier: GPL-2.0-only */
/* Which extension of arm64 an instruction belongs to, and whether a CPU has it. */
#ifndef SEGVMON_ARCH_ARM64_FEATURES_H
#define SEGVMON_ARCH_ARM64_FEATURES_H

#include "arch/arch.h"

/* A host's cpu_features: the kernel's two sets of capabilities, the low half of each first. */
enum { HWCAP_WORD, HWCAP2_WORD = 2 };

#define PACA_BIT 30

/* NULL for the base set, and for what is not known. */
const char *arm64__isa_of(u32 insn);
enum feature_state arm64__has_feature(const struct host *host, const char *isa,
				      const char **feature);

#endif
