// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/objects.h"

#define WALK_FUNCTION static
#include "runtimes/object-walk.h"

#define THREAD_KEYS 32

struct source {
	const struct object_map *map;
	const struct memory *memory;
};

static inline const volatile struct shape *shape_at(const struct object_walk *walk, u64 nr)
{
	return &((const struct source *)walk->source)->map->shapes[nr % MAX_SHAPES];
}

static inline int load_word(struct object_walk *walk, u64 address, u64 *word)
{
	return memory__read_word(((const struct source *)walk->source)->memory, address, word);
}

u8 object_map__add(struct object_map *map, u8 nr)
{
	u8 first = max(map->nr_shapes, 1);

	map->nr_shapes = first + nr;
	return first;
}

void shape__link(struct shape *shape, struct shape_link link)
{
	struct shape_link *free = shape->links;

	while (free->nr_shapes)
		free++;
	*free = link;
}

void object_map__link_keys(struct object_map *map, const struct pthread_layout *pthread, u8 first,
			   u8 nr)
{
	const u16 glibc_size = THREAD_KEYS * 2 * sizeof(u64);
	u8 glibc = object_map__add(map, 3), musl = glibc + 1, musl_keys = glibc + 2;

	shape__link(map->shapes,
		    (struct shape_link){ (short)pthread->glibc_keys, -8, pthread->nr_glibc_places,
					 glibc, 1, LINK_INSIDE });
	shape__link(map->shapes, (struct shape_link){ (short)pthread->musl_thread, .first = musl, 1,
						      LINK_INSIDE });
	/* Each value follows a generation, and a pointer to the first follows them all. */
	map->shapes[glibc] = (struct shape){ { { ~0ULL, 0, 1, { glibc_size }, 1, FROM_OBJECT } },
					     { { 8, 16, THREAD_KEYS, first, nr, LINK_TO_ALL } },
					     glibc_size,
					     sizeof(u64) };
	/* A thread begins with its own address. */
	map->shapes[musl] =
		(struct shape){ { { ~0ULL, 0, 1, { 0 }, 1, FROM_OBJECT } },
				{ { (short)pthread->musl_keys, .first = musl_keys, 1 } },
				0,
				sizeof(u64) };
	map->shapes[musl_keys] =
		(struct shape){ .links = { { 0, 8, THREAD_KEYS, first, nr, LINK_TO_ALL } } };
}

static bool walk_from(struct object_walk *walk, u64 thread_pointer, object_fn *visit, void *arg)
{
	object_walk__begin(walk, thread_pointer);
	for (int i = 0; i < MAX_OBJECT_STEPS && (visit || !walk->nr_frames); i++) {
		enum walk_result result = object_walk__step(walk);

		if (result == WALK_OVER)
			break;
		if (result == WALK_FOUND &&
		    (!visit ||
		     visit(arg, &(struct found_object){ walk->shape, walk->object, walk->start,
							walk->size, walk->slot })))
			object_walk__enter(walk);
	}
	return walk->nr_frames;
}

bool object_map__walk(const struct object_map *map, const struct memory *memory, u64 thread_pointer,
		      object_fn *visit, void *arg)
{
	struct object_walk walk = { &(struct source){ map, memory } };

	return walk_from(&walk, thread_pointer, NULL, NULL) &&
	       (!visit || walk_from(&walk, thread_pointer, visit, arg));
}
