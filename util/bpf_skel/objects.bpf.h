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

static inline int load_word(struct object_walk *walk, u64 address, u64 *word)
{
	long err = bpf_probe_read_user(word, sizeof(*word), (void *)address);

	walk->nr_misses += !!err;
	return !err;
}

#endif
