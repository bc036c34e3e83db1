/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An interpreter's objects, as data: how to know each kind, which of its bytes matter, and which of
 * its pointers lead on. BPF follows this to copy a thread's frames, and knows no interpreter.
 */
#ifndef SEGVMON_RUNTIMES_OBJECT_MAP_H
#define SEGVMON_RUNTIMES_OBJECT_MAP_H

#include <linux/types.h>

#define MAX_SHAPES	128
#define MAX_SHAPE_TESTS 2
#define MAX_TEST_LOADS	3
#define MAX_SHAPE_LINKS 5
#define MAX_INVOCATIONS 256 /* of one thread */

enum test_base { FROM_ZERO, FROM_OBJECT, FROM_THREAD };

/* Loads a word at each offset from the one before. The last, masked, must be in a range. */
struct shape_test {
	__u64 mask, least, span;
	__u16 offsets[MAX_TEST_LOADS];
	__u8 nr_loads; /* 0 if there is no test */
	__u8 base; /* of least */
};

enum link_flag {
	LINK_INSIDE = 1 << 0, /* the other object lies there, and not a pointer to it */
	LINK_TO_ALL = 1 << 1, /* each shape that fits is followed, and not just the first */
};

struct shape_link {
	__s16 offset, stride;
	__u16 count; /* of places, or 0 for one */
	__u8 first, nr_shapes; /* that may be there; the list of links ends where there are none */
	__u8 flags;
};

enum shape_flag {
	SHAPE_IS_FRAME = 1 << 0,
	SHAPE_IS_SHARED = 1 << 1, /* among frames and threads, so that one copy will do */
};

struct shape {
	struct shape_test tests[MAX_SHAPE_TESTS];
	struct shape_link links[MAX_SHAPE_LINKS];
	__u16 start, size; /* of the bytes that matter */
	/* If elements follow those: where their number is, the size of one, and a limit. */
	__u16 length_at, unit;
	__u32 max_length;
	__u32 flags;
};

/* The first shape is at the thread pointer. */
struct object_map {
	struct shape shapes[MAX_SHAPES];
	__u64 nr_shapes;
};

#endif
