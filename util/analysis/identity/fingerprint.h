/* SPDX-License-Identifier: GPL-2.0-only */
/* Two more names for a crash: one for this death, and one for its bug in any build. */
#ifndef SEGVMON_ANALYSIS_IDENTITY_FINGERPRINT_H
#define SEGVMON_ANALYSIS_IDENTITY_FINGERPRINT_H

#include "analysis/analysis.h"
#include "base/text.h"

/* From the record alone, so that every reader gives the same. */
struct text snapshot__uuid(const struct snapshot *snapshot);
/* From names alone. 0 if the function that crashed has none. */
u64 fingerprint__of(const struct analysis *analysis, const struct report *report);

#endif
