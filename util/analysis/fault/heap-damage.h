/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from a damaged word of the heap what kind of write made it, and which block to blame. */
#ifndef SEGVMON_ANALYSIS_FAULT_HEAP_DAMAGE_H
#define SEGVMON_ANALYSIS_FAULT_HEAP_DAMAGE_H

#include "analysis/fault/facts.h"

/* @f's heap facts have the call. */
void damage__find(struct damage *damage, const struct facts *f);

#endif
