/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads V8's objects. Each is given by a tagged pointer, which may be anything. */
#ifndef SEGVMON_RUNTIMES_NODE_HEAP_H
#define SEGVMON_RUNTIMES_NODE_HEAP_H

#include "base/buffer.h"
#include "base/hashmap.h"
#include "runtimes/node/node.h"

#define NO_TYPE (-1)

struct v8_heap {
	const struct v8_layout *layout;
	const struct script_source *from;
	struct hashmap sources; /* how far the lines of each have been counted */
};

void v8_heap__exit(struct v8_heap *heap);

/* The members of what has not been copied are 0. */
u64 v8_heap__word(const struct v8_heap *heap, u64 object, s64 offset);
s32 v8_heap__integer(const struct v8_heap *heap, u64 object, s64 offset);
int v8_heap__type(const struct v8_heap *heap, u64 object);
/* Copies the bytes of an array, which begin at @offset, as far as they are known. Were they all? */
bool v8_heap__bytes(const struct v8_heap *heap, u64 array, u16 offset, struct buffer *to);

/*
 * Describes a call at @position in the script of the function @shared; that is -1 if unknown.
 * Returns false for a nameless builtin, which node's own traces leave out.
 */
bool v8_heap__describe(struct v8_heap *heap, u64 shared, s64 position, struct script_frame *frame);

#endif
