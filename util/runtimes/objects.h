/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds object maps, and follows them through a snapshot's memory. */
#ifndef SEGVMON_RUNTIMES_OBJECTS_H
#define SEGVMON_RUNTIMES_OBJECTS_H

#include "model/snapshot.h"
#include "runtimes/object-map.h"

#define ROOT(member) ((short)offsetof(struct walk_roots, member))

/* Returns the number of the first of @nr new shapes, which are all zeros. */
u16 object_map__add(struct object_map *map, u16 nr);
void shape__link(struct shape *shape, struct shape_link link);

/*
 * The ways to an interpreter's first objects, which may have any of @nr shapes. Every process that
 * crashes takes these, so such a shape should refuse a stranger by its first load.
 */
/* Each value of a pthread key. */
void object_map__link_keys(struct object_map *map, const struct pthread_layout *pthread, u16 first,
			   u8 nr);
/* Each of the first thread-local pointers, in a process that has either of these signs. */
struct locals_sign {
	const char *program; /* how its name begins */
	u16 least_size, most_size; /* of the locals of its first module that has any */
};
void object_map__link_locals(struct object_map *map, const struct pthread_layout *pthread,
			     const struct locals_sign *sign, u16 first, u8 nr);
/* Shapes that lie at the roots themselves, and so have links at ROOT(sp) and the like. */
void object_map__link_roots(struct object_map *map, u16 first, u8 nr);
/* For one of those: that the program's name begins with @prefix, of up to 8 bytes. */
struct shape_test shape_test__of_program(const char *prefix);

struct walk_roots walk_roots__of(const struct snapshot *snapshot, const struct thread *thread);

struct found_object {
	u16 shape;
	u64 address;
	u64 start, size; /* of its bytes that matter */
	u64 slot; /* the pointer to it, if that is in no other's bytes; or 0 */
};

/* Returns whether to follow its links. */
typedef bool object_fn(void *arg, const struct found_object *object);

/* Visits a thread's objects, its innermost frame first, if it has a frame. Returns whether so. */
bool object_map__walk(const struct object_map *map, const struct memory *memory,
		      const struct walk_roots *roots, object_fn *visit, void *arg);

#endif
