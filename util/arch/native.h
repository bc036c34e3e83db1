/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU that this program runs on. Only recording needs it. */
#ifndef SEGVMON_ARCH_NATIVE_H
#define SEGVMON_ARCH_NATIVE_H

#include "model/host.h"

/* Fills in arch, page_size, cpu and cpu_features. */
void native__describe(struct host *host);
/* The most that the kernel writes for one signal frame. */
u32 native__signal_frame_size(void);
/* Whether the BPF programs could read its record of last branches, if it has one. */
bool native__reads_branches(void);

#endif
