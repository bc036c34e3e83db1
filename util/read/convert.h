/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a reading to a file as a bundle, or in another tool's format. */
#ifndef SEGVMON_READ_CONVERT_H
#define SEGVMON_READ_CONVERT_H

#include "read/reading.h"

enum conversion_format { TO_CORE, TO_PERF, TO_TRACE, TO_BUNDLE, TO_EVENTS, TO_NOTHING };

/* @path may be "-". Logs what goes wrong, and returns the exit status. */
int reading__convert(struct reading *reading, enum conversion_format format, const char *path);

#endif
