/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The static program carries the library that --heap preloads, and a loader takes only a file.
 * That file stays, since a command's descendants and the reports need it after the recorder.
 */
#ifndef SEGVMON_CAPTURE_CARRIED_LIBRARY_H
#define SEGVMON_CAPTURE_CARRIED_LIBRARY_H

#include <stdbool.h>

/* Where nothing cleans up, so that nobody else can come to own a name. */
#define LASTING_PLACE "/var/cache"

bool carried_library__is_at(const char *path);
/*
 * Writes it below @place, unless it is there, and returns its path for the caller to free.
 * NULL if code cannot run from there, or another user could replace the file.
 */
char *carried_library__unpack(const char *place);

#endif
