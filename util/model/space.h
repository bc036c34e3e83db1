/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of an address space: its mappings, its modules and some of its memory. */
#ifndef SEGVMON_MODEL_SPACE_H
#define SEGVMON_MODEL_SPACE_H

#include "model/module.h"

struct vma {
	struct mapping map;
	char *path; /* owned; NULL if anonymous or unknown */
};

struct region {
	u64 address;
	const u8 *bytes;
	size_t size;
};

struct space {
	VEC(struct vma) vmas; /* by address */
	VEC(struct region) regions;
	struct modules modules;
};

void space__exit(struct space *space);

/* Each returns NULL if there is none. */
const struct vma *space__vma_at(const struct space *space, u64 address);
const struct vma *space__vma_below(const struct space *space, u64 address); /* ends at or below */
const struct vma *space__vma_above(const struct space *space, u64 address); /* starts above */

/* Copies as many of the @size bytes at @address as are known in a row. Returns how many. */
size_t space__read(const struct space *space, u64 address, void *to, size_t size);
bool space__read_word(const struct space *space, u64 address, u64 *word);

static inline bool vma__allows(const struct vma *vma, u32 prot)
{
	return vma && (vma->map.flags & prot) == prot;
}

static inline bool vma__is_accessible(const struct vma *vma)
{
	return vma && (vma->map.flags & MAPPING_PROT);
}

static inline bool vma__contains(const struct vma *vma, u64 address)
{
	return vma && address >= vma->map.start && address < vma->map.end;
}

/* Its path, or [heap], [stack], [vdso] or [anon]. */
const char *vma__name(const struct vma *vma);

#endif
