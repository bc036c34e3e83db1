/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the model in the current format. Each function appends a record's data to @to. */
#ifndef SEGVMON_FORMAT_ENCODE_H
#define SEGVMON_FORMAT_ENCODE_H

#include "base/buffer.h"
#include "model/snapshot.h"

void snapshot__encode(const struct snapshot *snapshot, struct buffer *to);
/* Leaves out a host with no architecture, and counters that are all zero. */
void metadata__encode(const struct metadata *metadata, struct buffer *to);

#endif
