/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows an object map, depth first, one link at a time. This is compiled for BPF too, so whoever
 * includes it first defines WALK_FUNCTION, shape_at() and load_bytes().
 */
#ifndef SEGVMON_RUNTIMES_OBJECT_WALK_H
#define SEGVMON_RUNTIMES_OBJECT_WALK_H

#include "object-map.h"

#define MAX_WALK_DEPTH	 16
#define MAX_WALK_MISSES	 8 /* in BPF, each costs a kernel fault */
#define MAX_SURE_MISSES	 64 /* after a sign of an interpreter */
#define MAX_OBJECT_STEPS (128 * MAX_INVOCATIONS)
#define POINTER_TAGS	 7ULL
#define LEAST_OBJECT	 (1ULL << 16)
#define MOST_OBJECT	 (1ULL << 56)
#define ROOTS_ADDRESS	 (MOST_OBJECT - 4096) /* where no process can map anything */
#define NR_ROOT_WORDS	 (sizeof(struct walk_roots) / sizeof(__u64))
#define GLANCE_WORDS	 8

/* An object whose links are being followed. */
struct walk_level {
	__u64 object;
	__u32 shape, link, place, nr_tried;
	__u32 length;
};

struct object_walk {
	const void *source; /* for the includer's two functions */
	union {
		struct walk_roots roots;
		__u64 root_words[NR_ROOT_WORDS];
	};
	struct walk_level levels[MAX_WALK_DEPTH];
	__u64 glance[GLANCE_WORDS];
	__u64 missed_page; /* the last */
	__u32 depth, nr_frames, nr_misses, max_misses;
	/* What the last step found. The slot is the pointer to it, or 0 if that has been copied. */
	__u32 shape, length;
	__u64 object, start, size, slot;
};

enum walk_result { WALK_OVER, WALK_GOES_ON, WALK_FOUND };
enum fit { UNREADABLE, MISFITS, FITS };

/* The includer's. */
static inline const volatile struct shape *shape_at(const struct object_walk *walk, __u64 nr);
static inline int load_bytes(struct object_walk *walk, __u64 address, void *to, __u32 size);

/* The verifier must see the bound, and not one that the compiler has worked out. */
static inline __u64 bounded(__u64 nr, __u64 limit)
{
	__asm__ volatile("" : "+r"(nr));
	return nr < limit ? nr : 0;
}

/* The roots have been filled in. */
static inline void object_walk__begin(struct object_walk *walk)
{
	walk->levels[0] = (struct walk_level){ .object = ROOTS_ADDRESS };
	walk->depth = !!walk->roots.thread_pointer;
	walk->missed_page = walk->nr_frames = walk->nr_misses = 0;
	walk->max_misses = MAX_WALK_MISSES;
}

static inline struct walk_level *object_walk__level(struct object_walk *walk)
{
	return &walk->levels[(walk->depth - 1) % MAX_WALK_DEPTH];
}

/* Loads a word as walk->glance[0]. Returns whether it could. */
WALK_FUNCTION int object_walk__load(struct object_walk *walk, __u64 address)
{
	if (!walk)
		return 0;
	if (address < ROOTS_ADDRESS)
		return load_bytes(walk, address, walk->glance, sizeof(__u64));
	walk->glance[0] =
		walk->root_words[bounded((address - ROOTS_ADDRESS) / sizeof(__u64), NR_ROOT_WORDS)];
	return 1;
}

WALK_FUNCTION int object_walk__test(struct object_walk *walk, __u64 test_nr, __u64 word)
{
	const volatile struct shape_test *test;
	__u64 least;

	if (!walk)
		return UNREADABLE;
	test = &shape_at(walk, walk->shape)->tests[test_nr % MAX_SHAPE_TESTS];
	if (!test->mask)
		return FITS;
	for (__u32 i = 0; i < MAX_TEST_LOADS && i < test->nr_loads; i++) {
		if (word - LEAST_OBJECT >= MOST_OBJECT - LEAST_OBJECT ||
		    !object_walk__load(walk, (word & ~POINTER_TAGS) + test->offsets[i]))
			return i ? MISFITS : UNREADABLE;
		word = walk->glance[0];
	}
	least = test->base == FROM_OBJECT ? walk->object :
		test->base == FROM_THREAD ? walk->roots.thread_pointer :
		test->base == FROM_STACK  ? walk->roots.sp :
		test->base == FROM_DATA	  ? walk->roots.data :
					    0;
	return (word & test->mask) - least - test->least < test->span ? FITS : MISFITS;
}

/* Moves the innermost level on by @nr places, and leaves it after the last of its last link. */
WALK_FUNCTION int object_walk__advance(struct object_walk *walk, __u32 nr)
{
	const volatile struct shape_link *links, *link;
	struct walk_level *level;

	if (!walk)
		return 0;
	level = object_walk__level(walk);
	links = shape_at(walk, level->shape)->links;
	link = &links[bounded(level->link, MAX_SHAPE_LINKS)];
	level->nr_tried = 0;
	level->place += nr;
	if (level->place < link->count &&
	    (!(link->flags & LINK_PER_ELEMENT) || level->place < level->length))
		return 0;
	level->place = 0;
	if (++level->link >= MAX_SHAPE_LINKS ||
	    !links[bounded(level->link, MAX_SHAPE_LINKS)].nr_shapes)
		walk->depth--;
	return 0;
}

/* How many places to move on by, after a shape has been tried at one. */
WALK_FUNCTION int object_walk__places_done(int fit, __u32 flags, __u32 nr_untried)
{
	if ((flags & LINK_SEARCHES) &&
	    (fit == FITS || (fit == UNREADABLE && (flags & LINK_INSIDE))))
		return 0xffff;
	return !nr_untried || fit == UNREADABLE || (fit == FITS && !(flags & LINK_TO_ALL));
}

/* Most of an array of keys or of thread-local words is null, and every process has those. */
WALK_FUNCTION int object_walk__nr_null(struct object_walk *walk, __s64 stride)
{
	__u64 any = 0;

	if (!walk || stride <= 0 || stride > (__s64)sizeof(walk->glance) / 2 ||
	    (object_walk__level(walk)->place * (__u64)stride) % sizeof(walk->glance) ||
	    !load_bytes(walk, walk->slot, walk->glance, sizeof(walk->glance)))
		return 0;
	for (int i = 0; i < GLANCE_WORDS; i++)
		any |= walk->glance[i];
	return any < LEAST_OBJECT ? (int)(sizeof(walk->glance) / (__u64)stride) : 0;
}

/* Goes on to the links of what the last step found. */
WALK_FUNCTION int object_walk__enter(struct object_walk *walk)
{
	if (walk && walk->depth < MAX_WALK_DEPTH && shape_at(walk, walk->shape)->links[0].nr_shapes)
		walk->levels[walk->depth++ % MAX_WALK_DEPTH] =
			(struct walk_level){ walk->object, walk->shape, .length = walk->length };
	return 0;
}

WALK_FUNCTION int object_walk__measure(struct object_walk *walk)
{
	const volatile struct shape *shape;
	__u32 length = 0;

	if (!walk)
		return 0;
	shape = shape_at(walk, walk->shape);
	if (shape->unit && object_walk__load(walk, walk->object + shape->length_at))
		length = walk->glance[0];
	walk->length = length < shape->max_length ? length : shape->max_length;
	walk->start = walk->object + shape->start;
	walk->size = shape->size + (__u64)shape->unit * walk->length;
	walk->nr_frames += shape->flags & SHAPE_IS_FRAME;
	if (shape->flags & SHAPE_IS_SIGN)
		walk->max_misses = MAX_SURE_MISSES;
	return 0;
}

/* Whether walk->shape is at walk->slot, or where that points. */
static inline int object_walk__try(struct object_walk *walk, __u32 flags)
{
	__u64 pointer = walk->slot;
	int fit;

	if (!(flags & LINK_INSIDE))
		pointer = object_walk__load(walk, pointer) ? walk->glance[0] : 0;
	if (pointer - LEAST_OBJECT >= MOST_OBJECT - LEAST_OBJECT)
		return UNREADABLE;
	walk->object = pointer & -(__u64)(shape_at(walk, walk->shape)->alignment ?: sizeof(__u64));
	fit = object_walk__test(walk, 0, pointer);
	return fit == FITS ? object_walk__test(walk, 1, pointer) : fit;
}

/* Tries one shape at one place. */
WALK_FUNCTION int object_walk__step(struct object_walk *walk)
{
	const volatile struct shape_link *link;
	const volatile struct shape *parent;
	struct walk_level *level;
	int fit = UNREADABLE, nr_done = 0;
	__u64 elements;

	if (!walk || !walk->depth || walk->nr_frames >= MAX_INVOCATIONS ||
	    walk->nr_misses >= walk->max_misses)
		return WALK_OVER;
	level = object_walk__level(walk);
	parent = shape_at(walk, level->shape);
	link = &parent->links[bounded(level->link, MAX_SHAPE_LINKS)];
	elements = (__u64)parent->unit * level->length;
	walk->slot = (link->flags & LINK_FROM_ROOTS ? ROOTS_ADDRESS : level->object) +
		     link->offset + (__s64)level->place * link->stride +
		     elements * !!(link->flags & LINK_AFTER_ELEMENTS);
	walk->shape = link->first + level->nr_tried++;
	if (!(link->flags & LINK_INSIDE) && link->count > GLANCE_WORDS)
		nr_done = object_walk__nr_null(walk, link->stride);
	if (!nr_done) {
		fit = object_walk__try(walk, link->flags);
		nr_done = object_walk__places_done(fit, link->flags,
						   link->nr_shapes - level->nr_tried);
	}
	if ((link->flags & LINK_INSIDE) || walk->slot >= ROOTS_ADDRESS ||
	    walk->slot - level->object - parent->start < parent->size + elements)
		walk->slot = 0;
	if (nr_done)
		object_walk__advance(walk, nr_done);
	if (fit != FITS)
		return WALK_GOES_ON;
	object_walk__measure(walk);
	return WALK_FOUND;
}

#endif
