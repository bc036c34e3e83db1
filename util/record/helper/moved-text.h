/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * To get huge pages, a program may map a copy of its code over the original. The file's other
 * segments stay, and tell whose code it is, even if that happened before the recording began.
 */
#ifndef SEGVMON_RECORD_HELPER_MOVED_TEXT_H
#define SEGVMON_RECORD_HELPER_MOVED_TEXT_H

#include "model/snapshot.h"

struct moved_code {
	u64 start, end, offset;
	u64 beside; /* where a mapping of its file begins */
};

/* The mapping of the file that @vma may be a copy from, below (-1) or above (1) it; or NULL. */
const struct vma *moved_text__file_beside(const struct space *space, const struct vma *vma,
					  int direction);
/* If @vma lies where the code of that file, open as @fd, would, gives its mapping as it was. */
bool moved_text__place(const struct snapshot *snapshot, const struct vma *vma,
		       const struct vma *beside, int fd, struct vma *original);
/* Makes it a module, with no build id yet, in place of any other. NULL if it makes no sense. */
struct module *snapshot__add_moved_code(struct snapshot *snapshot, const struct moved_code *moved);

#endif
