/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows an object map, depth first, one link at a time. This is compiled for BPF too, so whoever
 * includes it first defines WALK_FUNCTION, shape_at() and load_word().
 */
#ifndef SEGVMON_RUNTIMES_OBJECT_WALK_H
#define SEGVMON_RUNTIMES_OBJECT_WALK_H

#include "object-map.h"

#define MAX_WALK_DEPTH	 8
#define MAX_WALK_MISSES	 8 /* in BPF, each costs a kernel fault */
#define MAX_OBJECT_STEPS (16 * MAX_INVOCATIONS + 1024)
#define POINTER_TAGS	 7ULL
#define LEAST_OBJECT	 (1ULL << 16)
#define MOST_OBJECT	 (1ULL << 56)

/* An object whose links are being followed. */
struct walk_level {
	__u64 object;
	__u32 shape, link, place, nr_tried;
};

struct object_walk {
	const void *source; /* for the includer's two functions */
	__u64 thread_pointer;
	struct walk_level levels[MAX_WALK_DEPTH];
	__u32 depth, nr_frames, nr_misses;
	/* What the last step found. The slot is the pointer to it, or 0 if that has been copied. */
	__u32 shape;
	__u64 object, start, size, slot;
};

enum walk_result { WALK_OVER, WALK_GOES_ON, WALK_FOUND };
enum fit { UNREADABLE, MISFITS, FITS };

/* The includer's. */
static inline const volatile struct shape *shape_at(const struct object_walk *walk, __u64 nr);
static inline int load_word(struct object_walk *walk, __u64 address, __u64 *word);

/* The verifier must see the bound, and not one that the compiler has worked out. */
static inline __u64 link_index(__u64 nr)
{
	__asm__ volatile("" : "+r"(nr));
	return nr < MAX_SHAPE_LINKS ? nr : 0;
}

static inline void object_walk__begin(struct object_walk *walk, __u64 thread_pointer)
{
	walk->thread_pointer = thread_pointer;
	walk->levels[0] = (struct walk_level){ .object = thread_pointer };
	walk->depth = !!thread_pointer;
	walk->nr_frames = walk->nr_misses = 0;
}

WALK_FUNCTION int object_walk__test(struct object_walk *walk, __u64 nr, __u64 test_nr, __u64 object)
{
	const volatile struct shape_test *test;
	__u64 word = object, least;

	if (!walk)
		return UNREADABLE;
	test = &shape_at(walk, nr)->tests[test_nr % MAX_SHAPE_TESTS];
	for (__u32 i = 0; i < MAX_TEST_LOADS && i < test->nr_loads; i++) {
		if (word < LEAST_OBJECT || word >= MOST_OBJECT ||
		    !load_word(walk, (word & ~POINTER_TAGS) + test->offsets[i], &word))
			return i ? MISFITS : UNREADABLE;
	}
	least = test->base == FROM_OBJECT ? object :
		test->base == FROM_THREAD ? walk->thread_pointer :
					    0;
	return !test->nr_loads || (word & test->mask) - least - test->least < test->span ? FITS :
											   MISFITS;
}

/* Moves the innermost level on from a link that has been tried, and leaves it after its last. */
WALK_FUNCTION int object_walk__advance(struct object_walk *walk, int fit)
{
	const volatile struct shape_link *links, *link;
	struct walk_level *level;

	if (!walk)
		return 0;
	level = &walk->levels[(walk->depth - 1) % MAX_WALK_DEPTH];
	links = shape_at(walk, level->shape)->links;
	link = &links[link_index(level->link)];
	if ((fit == MISFITS || (fit == FITS && (link->flags & LINK_TO_ALL))) &&
	    ++level->nr_tried < link->nr_shapes)
		return 0;
	level->nr_tried = 0;
	if (++level->place < link->count)
		return 0;
	level->place = 0;
	if (++level->link >= MAX_SHAPE_LINKS || !links[link_index(level->link)].nr_shapes)
		walk->depth--;
	return 0;
}

/* Goes on to the links of what the last step found. */
WALK_FUNCTION int object_walk__enter(struct object_walk *walk)
{
	if (walk && walk->depth < MAX_WALK_DEPTH && shape_at(walk, walk->shape)->links[0].nr_shapes)
		walk->levels[walk->depth++ % MAX_WALK_DEPTH] =
			(struct walk_level){ .object = walk->object, .shape = walk->shape };
	return 0;
}

WALK_FUNCTION int object_walk__measure(struct object_walk *walk)
{
	const volatile struct shape *shape;
	__u64 length = 0;

	if (!walk)
		return 0;
	shape = shape_at(walk, walk->shape);
	if (shape->unit)
		load_word(walk, walk->object + shape->length_at, &length);
	walk->start = walk->object + shape->start;
	walk->size = shape->size +
		     shape->unit * (length < shape->max_length ? length : shape->max_length);
	walk->nr_frames += shape->flags & SHAPE_IS_FRAME;
	return 0;
}

/* Tries one shape at one place. */
WALK_FUNCTION int object_walk__step(struct object_walk *walk)
{
	const volatile struct shape_link *link;
	const volatile struct shape *parent;
	struct walk_level *level;
	__u64 object;
	int fit = FITS;

	if (!walk || !walk->depth || walk->nr_frames >= MAX_INVOCATIONS ||
	    walk->nr_misses >= MAX_WALK_MISSES)
		return WALK_OVER;
	level = &walk->levels[(walk->depth - 1) % MAX_WALK_DEPTH];
	parent = shape_at(walk, level->shape);
	link = &parent->links[link_index(level->link)];
	object = walk->slot = level->object + link->offset + (__s64)level->place * link->stride;
	if (!(link->flags & LINK_INSIDE) && !load_word(walk, walk->slot, &object))
		object = 0;
	if ((link->flags & LINK_INSIDE) ||
	    walk->slot - level->object - parent->start < parent->size)
		walk->slot = 0;
	walk->object = object & ~POINTER_TAGS;
	walk->shape = link->first + level->nr_tried;
	if (object < LEAST_OBJECT || object >= MOST_OBJECT)
		fit = UNREADABLE;
	for (__u32 i = 0; i < MAX_SHAPE_TESTS && fit == FITS; i++)
		fit = object_walk__test(walk, walk->shape, i, walk->object);
	object_walk__advance(walk, fit);
	if (fit != FITS)
		return WALK_GOES_ON;
	object_walk__measure(walk);
	return WALK_FOUND;
}

#endif
