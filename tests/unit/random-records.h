/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records that are filled with random bytes, so that a new field which is not stored fails
 * test-format.c without being named. Only pointers and fields with rules are set by name.
 */
#ifndef SEGVMON_TESTS_UNIT_RANDOM_RECORDS_H
#define SEGVMON_TESTS_UNIT_RANDOM_RECORDS_H

#include "model/metadata.h"
#include "model/snapshot.h"

/* The same @seed gives the same record, which the caller must exit. */
void random_crash(u64 *seed, struct snapshot *snapshot);
void random_metadata(u64 *seed, struct metadata *metadata);

#endif
