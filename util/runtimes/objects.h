/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds object maps, and follows them through a snapshot's memory. */
#ifndef SEGVMON_RUNTIMES_OBJECTS_H
#define SEGVMON_RUNTIMES_OBJECTS_H

#include "model/host.h"
#include "model/memory.h"
#include "runtimes/object-map.h"

/* Returns the number of the first of @nr new shapes, which are all zeros. */
u8 object_map__add(struct object_map *map, u8 nr);
void shape__link(struct shape *shape, struct shape_link link);
/* Leads from the thread pointer to each value of a pthread key, which may have any of @nr shapes.
 */
void object_map__link_keys(struct object_map *map, const struct pthread_layout *pthread, u8 first,
			   u8 nr);

struct found_object {
	u8 shape;
	u64 address;
	u64 start, size; /* of its bytes that matter */
	u64 slot; /* the pointer to it, if that is in no other's bytes; or 0 */
};

/* Returns whether to follow its links. */
typedef bool object_fn(void *arg, const struct found_object *object);

/* Visits a thread's objects, its innermost frame first, if it has a frame. Returns whether so. */
bool object_map__walk(const struct object_map *map, const struct memory *memory, u64 thread_pointer,
		      object_fn *visit, void *arg);

#endif
