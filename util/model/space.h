/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of an address space: its mappings, its modules and some of its memory. */
#ifndef SEGVMON_MODEL_SPACE_H
#define SEGVMON_MODEL_SPACE_H

#include "base/cursor.h"
#include "model/codes.h"
#include "model/memory.h"
#include "model/module.h"

struct vma {
	u64 start, end, offset;
	struct file_id file;
	u32 flags; /* enum mapping_flag */
	char *path; /* owned; NULL if anonymous or unknown */
	struct build_id build_id; /* if BPF has seen one in its first page; never stored */
};

struct space {
	VEC(struct vma) vmas; /* by address */
	struct memory memory;
	struct modules modules;
};

void space__exit(struct space *space);
/*
 * Appends what of @vma lies above the last one, and takes over its path. With
 * MAPPING_SAME_PATH it gets a copy of the last one's.
 */
void space__add_vma(struct space *space, struct vma vma);

/* Each returns NULL if there is none. */
const struct vma *space__vma_at(const struct space *space, u64 address);
const struct vma *space__vma_below(const struct space *space, u64 address); /* ends at or below */
const struct vma *space__vma_above(const struct space *space, u64 address); /* starts above */

static inline bool vma__allows(const struct vma *vma, u32 prot)
{
	return vma && (vma->flags & prot) == prot;
}

static inline bool vma__is_accessible(const struct vma *vma)
{
	return vma && (vma->flags & MAPPING_PROT);
}

static inline bool vma__contains(const struct vma *vma, u64 address)
{
	return vma && address >= vma->start && address < vma->end;
}

static inline u64 vma__file_offset(const struct vma *vma, u64 address)
{
	return address - vma->start + vma->offset;
}

/* Whether @prot lets the CPU do @access. */
static inline bool prot__permits(u32 prot, u32 access)
{
	return prot & (access == MAPPING_READ ? MAPPING_READ | MAPPING_WRITE : access);
}

/* Its path, or [heap], [stack], [vdso] or [anon]. */
const char *vma__name(const struct vma *vma);
/* Makes a path of its components, last first and each ending in NUL. For the caller to free. */
char *path__from_reversed(struct cursor *names, bool cut);

#endif
