/* SPDX-License-Identifier: GPL-2.0-only */
/* What the heap shows of a crash: a freed block that was read, or damage that the allocator met. */
#ifndef SEGVMON_ANALYSIS_FAULT_HEAP_H
#define SEGVMON_ANALYSIS_FAULT_HEAP_H

#include "analysis/fault/facts.h"

/* @facts has all the rest. */
void heap_facts__gather(struct heap_facts *heap, const struct facts *facts);

#endif
