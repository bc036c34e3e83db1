/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the words of a stack that an unwinder follows, its links, from the program's values. */
#ifndef SEGVMON_SOURCE_LINKS_H
#define SEGVMON_SOURCE_LINKS_H

#include "model/snapshot.h"

/* Whether a crashed thread has run on @vma. Takes NULL. */
bool snapshot__is_stack(const struct snapshot *snapshot, const struct vma *vma);
/* Whether @word points into code or into the stack at @sp, by the mappings of @space. */
bool snapshot__is_link(const struct snapshot *snapshot, const struct space *space, u64 sp,
		       u64 word);
/* Adds the links of @region to @to, until that has @max_pieces. They point into @region. */
void snapshot__keep_links(const struct snapshot *snapshot, const struct space *space,
			  const struct region *region, struct memory *to, size_t max_pieces);

#endif
