/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the words of a stack that an unwinder follows, its links, from the program's values. */
#ifndef SEGVMON_SESSION_LINKS_H
#define SEGVMON_SESSION_LINKS_H

#include "model/crash.h"

/* Whether a crashed thread has run on @vma. Takes NULL. */
bool crash__is_stack(const struct crash *crash, const struct vma *vma);
/* Whether @word points into code or into the stack at @sp, by the mappings of @space. */
bool crash__is_link(const struct crash *crash, const struct space *space, u64 sp, u64 word);
/* Adds the links of @region to @to, until that has @max_pieces. They point into @region. */
void crash__keep_links(const struct crash *crash, const struct space *space,
		       const struct region *region, struct space *to, size_t max_pieces);

#endif
