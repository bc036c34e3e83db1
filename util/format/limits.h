/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a record from costing more than segvmon-reliability(7) allows. */
#ifndef SEGVMON_FORMAT_LIMITS_H
#define SEGVMON_FORMAT_LIMITS_H

#include "model/crash.h"

/* NULL, or in words the limit that the crash, as far as it has been decoded, is over. */
const char *crash__exceeded_limit(const struct crash *crash);

#endif
