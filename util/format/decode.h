/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a record of any format into the model, which then points into the record's data.
 * Whether or not a function fails, release the result.
 */
#ifndef SEGVMON_FORMAT_DECODE_H
#define SEGVMON_FORMAT_DECODE_H

#include "model/record.h"
#include "model/snapshot.h"

int snapshot__decode(struct snapshot *snapshot, const struct record *record, const char **why);
/* For a header, counters, handled signals or rates. */
int metadata__decode(struct metadata *metadata, const struct record *record, const char **why);

#endif
