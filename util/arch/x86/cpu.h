/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU's features, as recorded on one machine and judged on another. */
#ifndef SEGVMON_ARCH_X86_CPU_H
#define SEGVMON_ARCH_X86_CPU_H

#include "arch/arch.h"

/* The order of struct host's cpu_features, and so part of the file format. */
enum { L1_ECX, L1_EDX, L7_EBX, L7_ECX, L7_EDX, L71_EAX, EXT_ECX, EXT_EDX };

enum feature_state x86__has_feature(const struct host *host, const char *isa, const char **feature);

#endif
