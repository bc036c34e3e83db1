/* SPDX-License-Identifier: GPL-2.0-only */
/* The table for x86-64. */
#ifndef SEGVMON_ARCH_X86_X86_H
#define SEGVMON_ARCH_X86_X86_H

extern const struct arch x86_arch;

#endif
