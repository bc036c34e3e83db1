/* SPDX-License-Identifier: GPL-2.0-only */
/* The walk of an interpreter's objects, by the map that the recorder has given. */
#ifndef SEGVMON_OBJECTS_BPF_H
#define SEGVMON_OBJECTS_BPF_H

#include "common.bpf.h"

#define WALK_FUNCTION __noinline
#include "../runtimes/object-walk.h"

static inline const volatile struct shape *shape_at(const struct object_walk *walk, u64 nr)
{
	opaque(nr);
	return &config.objects.shapes[nr % MAX_SHAPES];
}

/* Several shapes may be tried at one bad pointer, and one fault is enough for them all. */
static inline int load_bytes(struct object_walk *walk, u64 address, void *to, u32 size)
{
	u64 page = (address + size - 1) / PIECE_BYTES;

	if (page == walk->missed_page)
		return false;
	if (!bpf_probe_read_user(to, size, (void *)address))
		return true;
	walk->missed_page = page;
	walk->nr_misses++;
	return false;
}

#endif
