/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a write past an end: the faulting one, or a text that has run over the bad value. */
#ifndef SEGVMON_ANALYSIS_FAULT_OVERFLOW_H
#define SEGVMON_ANALYSIS_FAULT_OVERFLOW_H

#include "analysis/fault/facts.h"

/* The links of @f have their storage. */
struct overflow overflow__find(const struct facts *f);

#endif
