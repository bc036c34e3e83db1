/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a source file that a binary names, if quoting it would tell its owner nothing new. */
#ifndef SEGVMON_CODE_SOURCE_FILE_H
#define SEGVMON_CODE_SOURCE_FILE_H

#include "model/module.h"

/*
 * Returns a descriptor or -1: if the file is missing, has changed since the binary was
 * built, or could not have been opened by the binary's owner. @symfs may be NULL.
 */
int source_file__open(const char *symfs, const char *path, const struct module_info *binary);

#endif
