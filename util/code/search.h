/* SPDX-License-Identifier: GPL-2.0-only */
/* Searches a binary for what no symbol names. *@address is where to start, and then the find. */
#ifndef SEGVMON_CODE_SEARCH_H
#define SEGVMON_CODE_SEARCH_H

#include "code/image.h"

/* For a few bytes. */
bool image__search(const struct image *image, struct cursor bytes, u64 *address);
/* For code that takes the address @target. */
bool image__find_reference(const struct image *image, const struct arch *arch, u64 target,
			   u64 *address);

#endif
