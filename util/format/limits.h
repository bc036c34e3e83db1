/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a record from costing more than segvmon-reliability(7) allows. */
#ifndef SEGVMON_FORMAT_LIMITS_H
#define SEGVMON_FORMAT_LIMITS_H

#include "model/snapshot.h"

/* NULL, or in words the limit that the crash, as far as it has been decoded, is over. */
const char *snapshot__exceeded_limit(const struct snapshot *snapshot);

#endif
