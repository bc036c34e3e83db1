/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a crash down, for --site-limit, to what its outcome and its stack need. */
#ifndef SEGVMON_RECORD_ASSEMBLY_ABRIDGE_H
#define SEGVMON_RECORD_ASSEMBLY_ABRIDGE_H

#include "source/copies.h"

/*
 * Keeps the signals, and of memory only the words that an unwinder follows.
 * Returns the former space, for the caller to free after @snapshot: the modules' paths are in it.
 */
struct space snapshot__abridge(struct snapshot *snapshot, struct copies *copies);
/* Keeps no more of its deep stack than those words. */
void snapshot__thin_deep_stack(struct snapshot *snapshot, struct copies *copies);

#endif
