/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the model in the current format. Each function appends a record's data to @to. */
#ifndef SEGVMON_FORMAT_ENCODE_H
#define SEGVMON_FORMAT_ENCODE_H

#include "base/buffer.h"
#include "model/crash.h"

void crash__encode(const struct crash *crash, struct buffer *to);
/* Leaves out a host with no architecture, and counters that are all zero. */
void bulletin__encode(const struct bulletin *bulletin, struct buffer *to);

#endif
