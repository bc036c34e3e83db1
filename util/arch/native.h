/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU that this program runs on. */
#ifndef SEGVMON_ARCH_NATIVE_H
#define SEGVMON_ARCH_NATIVE_H

#include "model/host.h"

/* As struct host has it. */
u32 native__code_bits(void);
/* Fills in arch, page_size, code_bits, cpu and cpu_features. */
void native__describe(struct host *host);
/* The most that the kernel writes for one signal frame. */
u32 native__signal_frame_size(void);
/* Whether the BPF programs could read its record of last branches, if it has one. */
bool native__reads_branches(void);

#endif
