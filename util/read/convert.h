/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a reading to a file as a bundle, or in another tool's format. */
#ifndef SEGVMON_READ_CONVERT_H
#define SEGVMON_READ_CONVERT_H

#include "read/reading.h"

enum conversion_format {
	TO_CORE,
	TO_PERF,
	TO_TRACE,
	TO_BUNDLE,
	TO_EVENTS,
	TO_MINIDUMP,
	TO_HTML,
	TO_NOTHING
};

/* With a NULL after the last. */
extern const char *const conversion_format_names[];

/* @path may be "-". Logs what goes wrong, and returns the exit status. */
int reading__convert(struct reading *reading, enum conversion_format format, const char *path);

#endif
