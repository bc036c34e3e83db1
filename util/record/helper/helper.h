/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The helper's own side, run as `segvmon record --helper`. It may read any file, and so it only
 * opens them. Whatever has to be parsed goes on to its sandbox.
 */
#ifndef SEGVMON_RECORD_HELPER_HELPER_H
#define SEGVMON_RECORD_HELPER_HELPER_H

#include "base/types.h"

/* Takes the arguments from `record` on. */
bool file_helper__is_meant(int argc, const char **argv);
/* Returns the exit status. */
int file_helper__run(void);

#endif
