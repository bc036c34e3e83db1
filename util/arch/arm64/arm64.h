/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of operations for arm64. */
#ifndef SEGVMON_ARCH_ARM64_ARM64_H
#define SEGVMON_ARCH_ARM64_ARM64_H

extern const struct arch arm64_arch;

#endif
