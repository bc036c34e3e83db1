/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as a minidump, of the kind that Breakpad writes on Linux. */
#ifndef SEGVMON_RENDER_EXPORT_MINIDUMP_H
#define SEGVMON_RENDER_EXPORT_MINIDUMP_H

#include "analysis/analysis.h"

/* @analysis has been explained, and is of a 64-bit process. */
void export_minidump(struct buffer *out, const struct analysis *analysis);

#endif
