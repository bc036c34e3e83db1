/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the local array whose overflow the stack protector has caught. */
#ifndef SEGVMON_ANALYSIS_FAULT_CANARY_H
#define SEGVMON_ANALYSIS_FAULT_CANARY_H

#include "analysis/fault/facts.h"

void overrun_array__find(struct overrun_array *array, const struct facts *f);

#endif
