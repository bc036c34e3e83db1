/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a record of any format into the model, which then points into the record's data.
 * Each function returns NULL, or in words what is wrong. Either way, release the result.
 */
#ifndef SEGVMON_FORMAT_DECODE_H
#define SEGVMON_FORMAT_DECODE_H

#include "model/snapshot.h"
#include "model/record.h"

const char *snapshot__decode(struct snapshot *snapshot, const struct record *record);
/* For a header, counters, handled signals or rates. */
const char *metadata__decode(struct metadata *metadata, const struct record *record);

#endif
