/* SPDX-License-Identifier: GPL-2.0-only */
/* A crash as a small ELF core file: its threads, the copied memory, and its libraries. */
#ifndef SEGVMON_EXPORT_CORE_H
#define SEGVMON_EXPORT_CORE_H

#include "analysis/incident.h"
#include "base/buffer.h"

/* @incident has been explained, and is of a 64-bit process. */
void export_core(struct buffer *out, const struct incident *incident);
/* The binary to open that core with, or NULL if it is not at hand. */
const char *export_core__program(const struct incident *incident);

#endif
