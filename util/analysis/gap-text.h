/* SPDX-License-Identifier: GPL-2.0-only */
/* Says in words what evidence is missing, and why. */
#ifndef SEGVMON_ANALYSIS_GAP_TEXT_H
#define SEGVMON_ANALYSIS_GAP_TEXT_H

#include "analysis/details.h"
#include "base/strings.h"

/* Appends a sentence for each gap. */
void gaps__to_words(struct strings *to, const struct details *details);
/* "ok", or why there are no branches. */
const char *lbr_status(const struct details *details);

#endif
