/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of a source line. */
#ifndef SEGVMON_SYMBOLS_SOURCE_H
#define SEGVMON_SYMBOLS_SOURCE_H

#include "model/frame.h"
#include "symbols/finder.h"

/*
 * For the caller to free. NULL if the file is missing, or has changed since the
 * binary was built; or if the binary's owner could not have read it.
 */
char *source__line(const struct search_paths *paths, const struct frame *frame);

#endif
