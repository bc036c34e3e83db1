/* SPDX-License-Identifier: GPL-2.0-only */
/* What a core's list of mappings and that of /proc both need. */
#ifndef SEGVMON_SOURCE_MAPPINGS_H
#define SEGVMON_SOURCE_MAPPINGS_H

#include "model/snapshot.h"

/* From a name as the kernel prints it. */
void vma__set_path(struct vma *vma, const char *name);
/* If @vma is code. The module points into it. Returns NULL if not. */
struct module *space__add_module(struct space *space, const struct vma *vma);
/* Of more than a record may have, keeps the code and what the threads point near. */
void snapshot__thin_mappings(struct snapshot *snapshot);

#endif
