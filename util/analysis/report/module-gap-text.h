/* SPDX-License-Identifier: GPL-2.0-only */
/* Says which module has no names or lines, why, and how to get them. */
#ifndef SEGVMON_ANALYSIS_REPORT_MODULE_GAP_TEXT_H
#define SEGVMON_ANALYSIS_REPORT_MODULE_GAP_TEXT_H

#include "analysis/report/gaps.h"

/* For a gap that has a module. For the caller to free. */
char *module_gap__text(const struct gap *gap);

#endif
