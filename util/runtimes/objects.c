// SPDX-License-Identifier: GPL-2.0-only
#include "runtimes/objects.h"

#include <assert.h>

#include "arch/arch.h"
#include "base/text.h"

#define WALK_FUNCTION static
#include "runtimes/object-walk.h"

#define THREAD_KEYS 32
#define DTV_ENTRY   16 /* in glibc's table of each module's locals */

/* The shapes that all interpreters share, so that the keys are gone through once. */
enum { ROOTS, THREAD, GLIBC_KEYS, MUSL_THREAD, MUSL_KEYS, KEY_VALUE, NR_COMMON };

struct walked {
	const struct object_map *map;
	const struct memory *memory;
};

static inline const volatile struct shape *shape_at(const struct object_walk *walk, u64 nr)
{
	return &((const struct walked *)walk->source)->map->shapes[nr % MAX_SHAPES];
}

static inline int load_bytes(struct object_walk *walk, u64 address, void *to, u32 size)
{
	return memory__read(((const struct walked *)walk->source)->memory, address, to, size) ==
	       size;
}

u16 object_map__add(struct object_map *map, u16 nr)
{
	u16 first = max(map->nr_shapes, NR_COMMON);

	map->nr_shapes = first + nr;
	assert(map->nr_shapes <= MAX_SHAPES);
	return first;
}

void shape__link(struct shape *shape, struct shape_link link)
{
	struct shape_link *free = shape->links;

	assert(!shape->links[MAX_SHAPE_LINKS - 1].nr_shapes);
	while (free->nr_shapes)
		free++;
	*free = link;
}

static struct shape_link inside(u16 first, u8 nr)
{
	return (struct shape_link){ .first = first, nr, LINK_INSIDE | LINK_TO_ALL };
}

static void link_thread(struct shape *shapes, struct shape_link link)
{
	if (!shapes[THREAD].links[0].nr_shapes)
		shape__link(&shapes[ROOTS],
			    (struct shape_link){ ROOT(thread_pointer), .first = THREAD, 1 });
	shape__link(&shapes[THREAD], link);
}

static void describe_keys(struct shape *shapes, const struct pthread_layout *pthread)
{
	const short glibc_size = THREAD_KEYS * 2 * sizeof(u64);

	link_thread(shapes,
		    (struct shape_link){ (short)pthread->glibc_keys, -8, pthread->nr_glibc_places,
					 GLIBC_KEYS, 1, LINK_INSIDE });
	link_thread(shapes, (struct shape_link){ (short)pthread->musl_thread, .first = MUSL_THREAD,
						 1, LINK_INSIDE });
	/* Each value follows a generation, and a pointer to the first follows them all. */
	shapes[GLIBC_KEYS] = (struct shape){ { { ~0ULL, 0, 1, { glibc_size }, 1, FROM_OBJECT } },
					     { { 8, 16, THREAD_KEYS, KEY_VALUE, 1 } },
					     glibc_size,
					     sizeof(u64) };
	/* A thread begins with its own address. */
	shapes[MUSL_THREAD] =
		(struct shape){ { { ~0ULL, 0, 1, { 0 }, 1, FROM_OBJECT } },
				{ { (short)pthread->musl_keys, .first = MUSL_KEYS, 1 } },
				0,
				sizeof(u64) };
	shapes[MUSL_KEYS] = (struct shape){ .links = { { 0, 8, THREAD_KEYS, KEY_VALUE, 1 } } };
}

void object_map__link_keys(struct object_map *map, const struct pthread_layout *pthread, u16 first,
			   u8 nr)
{
	if (!map->shapes[KEY_VALUE].links[0].nr_shapes)
		describe_keys(map->shapes, pthread);
	shape__link(&map->shapes[KEY_VALUE], inside(first, nr));
}

/*
 * To follow each thread-local pointer would cost every process page faults, for some of libc's lead
 * to tables that nothing has touched. So there must be a sign first.
 */
void object_map__link_locals(struct object_map *map, const struct pthread_layout *pthread,
			     const struct locals_sign *sign, u16 first, u8 nr)
{
	enum { NAMED, ALL, SIZED, OWN, NR_SHAPES };
	u16 base = object_map__add(map, NR_SHAPES), nr_own = sign->least_size / sizeof(u64);
	struct shape *shapes = map->shapes + base;
	/* Below the thread pointer, the first module's start tells its size; else the second's. */
	bool is_below = pthread->locals < 0;
	short entry = (short)((2 - is_below) * DTV_ENTRY);
	s64 least = is_below ? -sign->most_size : pthread->locals + sign->least_size;

	shapes[NAMED] = (struct shape){ { shape_test__of_program(sign->program) },
					{ { ROOT(thread_pointer), .first = base + ALL, 1 } } };
	shapes[ALL].links[0] = (struct shape_link){
		(short)pthread->locals, 8, pthread->nr_locals, first, nr, LINK_TO_ALL
	};
	shapes[SIZED] = (struct shape){ { { ~0ULL,
					    least,
					    sign->most_size - sign->least_size + 1,
					    { entry },
					    1,
					    FROM_THREAD } },
					{ { ROOT(thread_pointer), .first = base + OWN, 1,
					    LINK_FROM_ROOTS } },
					entry,
					sizeof(u64) };
	shapes[OWN].links[0] =
		(struct shape_link){ (short)(is_below ? -sign->least_size : pthread->locals),
				     8,
				     nr_own,
				     first,
				     nr,
				     LINK_TO_ALL };
	object_map__link_roots(map, base + NAMED, 1);
	link_thread(map->shapes, (struct shape_link){ is_below ? 8 : 0, .first = base + SIZED, 1 });
}

void object_map__link_roots(struct object_map *map, u16 first, u8 nr)
{
	shape__link(&map->shapes[ROOTS], inside(first, nr));
}

static u64 first_bytes(const char *text)
{
	u64 word = 0;

	memcpy(&word, text, strnlen(text, sizeof(word)));
	return word;
}

struct shape_test shape_test__of_program(const char *prefix)
{
	return (struct shape_test){ ~0ULL >> 8 * (sizeof(u64) - strnlen(prefix, sizeof(u64))),
				    first_bytes(prefix),
				    1,
				    { ROOT(program) },
				    1 };
}

/* The last page that the program's file gives it. */
static u64 find_data(const struct snapshot *snapshot)
{
	vec__for_each_reverse(vma, &snapshot->space.vmas) {
		if (vma__allows(vma, MAPPING_EXE | MAPPING_WRITE))
			return vma->end - snapshot->host.page_size;
	}
	return 0;
}

struct walk_roots walk_roots__of(const struct snapshot *snapshot, const struct thread *thread)
{
	const struct registers *regs = thread->deliveries.nr ? &thread->deliveries.at->regs :
							       &thread->regs;
	const struct arch *arch = snapshot->host.arch;

	return (struct walk_roots){ thread->thread_pointer,
				    regs->value[arch->sp],
				    regs->value[arch->fp],
				    regs->value[arch->ip],
				    thread->tid == snapshot->process.pid ? find_data(snapshot) : 0,
				    first_bytes(path__base(snapshot->process.exe ?: "")) };
}

static bool walk_from(struct object_walk *walk, object_fn *visit, void *arg)
{
	object_walk__begin(walk);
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

bool object_map__walk(const struct object_map *map, const struct memory *memory,
		      const struct walk_roots *roots, object_fn *visit, void *arg)
{
	struct object_walk walk = { &(struct walked){ map, memory }, { *roots } };

	return walk_from(&walk, NULL, NULL) && (!visit || walk_from(&walk, visit, arg));
}
