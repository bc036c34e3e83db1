/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds which call into glibc's allocator a thread is in. */
#ifndef SEGVMON_ANALYSIS_FAULT_ALLOCATOR_H
#define SEGVMON_ANALYSIS_FAULT_ALLOCATOR_H

#include "analysis/fault/heap.h"

/* @has_glibc_heap lets the functions of a static program count. */
struct allocator_call allocator_call__find(const struct facts *f, bool has_glibc_heap);

#endif
