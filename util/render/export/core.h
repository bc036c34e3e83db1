/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as a small ELF core file: its threads, the copied memory, and its libraries. */
#ifndef SEGVMON_RENDER_EXPORT_CORE_H
#define SEGVMON_RENDER_EXPORT_CORE_H

#include "analysis/analysis.h"
#include "base/buffer.h"

/* @analysis has been explained, and is of a 64-bit process. */
void export_core(struct buffer *out, const struct analysis *analysis);
/* The binary to open that core with, or NULL if it is not at hand. */
const char *export_core__program(const struct analysis *analysis);

#endif
