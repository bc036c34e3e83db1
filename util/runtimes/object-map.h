/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An interpreter's objects, as data: how to know each kind, which of its bytes matter, and which of
 * its pointers lead on. BPF follows this to copy a thread's frames, and knows no interpreter.
 */
#ifndef SEGVMON_RUNTIMES_OBJECT_MAP_H
#define SEGVMON_RUNTIMES_OBJECT_MAP_H

#include <linux/types.h>

#define MAX_SHAPES	512
#define MAX_SHAPE_TESTS 2
#define MAX_TEST_LOADS	3
#define MAX_SHAPE_LINKS 6
#define MAX_INVOCATIONS 256 /* of one thread */

/* What a walk starts from. In a signal's handler, the registers are those that it interrupted. */
struct walk_roots {
	__u64 thread_pointer;
	__u64 sp, fp, ip;
	__u64 data; /* where the program's zeroed variables begin; 0 but for its first thread */
	__u64 program; /* the first bytes of its file's name; any after the end mean nothing */
};

enum test_base { FROM_ZERO, FROM_OBJECT, FROM_THREAD, FROM_STACK, FROM_DATA };

/*
 * Starts from the pointer to an object, and loads a word at each offset from the one before. The
 * last, masked, must be in a range. All zeros is no test.
 */
struct shape_test {
	__u64 mask, least, span;
	__s16 offsets[MAX_TEST_LOADS];
	__u8 nr_loads;
	__u8 base; /* of least */
};

enum link_flag {
	LINK_INSIDE = 1 << 0, /* the other object lies there, and not a pointer to it */
	LINK_TO_ALL = 1 << 1, /* each shape that fits is followed, and not just the first */
	LINK_SEARCHES = 1 << 2, /* it ends with the first place where one fits */
	LINK_PER_ELEMENT = 1 << 3, /* it has no more places than its object has elements */
	LINK_AFTER_ELEMENTS = 1 << 4, /* the size of those is added to its offset */
	LINK_FROM_ROOTS = 1 << 5, /* its offset is in those, and not in its object */
};

struct shape_link {
	__s16 offset, stride;
	__u16 count; /* of places, or 0 for one */
	__u16 first; /* of the shapes that may be there */
	__u8 nr_shapes; /* the list of links ends where there are none */
	__u8 flags;
};

enum shape_flag {
	SHAPE_IS_FRAME = 1 << 0,
	SHAPE_IS_SHARED = 1 << 1, /* among frames and threads, so that one copy will do */
	SHAPE_IS_SIGN = 1 << 2, /* of an interpreter, which is then worth more bad pointers */
	SHAPE_IS_SOURCE = 1 << 3, /* a script's text, of which only the line breaks are kept */
};

struct shape {
	struct shape_test tests[MAX_SHAPE_TESTS];
	struct shape_link links[MAX_SHAPE_LINKS];
	__s16 start; /* of the bytes that matter */
	__u16 size;
	/* If it has elements besides: where 32 bits count them, the size of one, and a limit. */
	__u16 length_at, unit;
	__u32 max_length;
	__u16 flags;
	__u16 alignment; /* if a pointer to it is to be rounded down further than to a word */
};

/* The first shape is that of struct walk_roots. */
struct object_map {
	struct shape shapes[MAX_SHAPES];
	__u64 nr_shapes;
};

#endif
