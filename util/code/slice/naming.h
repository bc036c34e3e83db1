/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Says what the source calls a slice's values, in the variables that the frame can see. A name
 * that the frame's registers and memory contradict is not given.
 */
#ifndef SEGVMON_CODE_SLICE_NAMING_H
#define SEGVMON_CODE_SLICE_NAMING_H

#include "code/slice/access.h"
#include "code/slice/bindings.h"
#include "code/slice/sliced-frame.h"

struct naming {
	struct sliced_frame *sliced;
	struct slice *slice;
	struct lines *lines;
	const struct locals *locals;
	u32 scope; /* of the frame's instruction */
	u32 loop; /* of the option that is being named */
	bool is_trusting; /* the frame's values are of a later turn, and so contradict nothing */
	int depth, budget;
};

/* Returns false if the frame has no DWARF. Either way, call naming__exit(). */
bool naming__init(struct naming *naming, struct sliced_frame *sliced);
void naming__exit(struct naming *naming);
/* The program's innermost function at the frame, inlined or not. For the caller to free. */
char *naming__function(const struct naming *naming);
/*
 * Looks from the function that that one was inlined into, where a name such as "this" may mean
 * something else. Returns false if there is none.
 */
bool naming__step_out(struct naming *naming);

/* In all of these, @point is where the value is used. */

/* Adds the names for exactly @sum. */
void naming__value(struct naming *naming, const struct sum *sum, u32 point, struct names *found);
/* The same for a node, but by where it came from, and not by a variable that holds it. */
void naming__source(struct naming *naming, struct node *node, struct names *found);
/* Adds the pointers and the objects that @address may have been computed from. */
void naming__bases(struct naming *naming, const struct sum *address, u32 point,
		   struct names *found);
/* Adds the names for what is at @offset from @base. */
void naming__access(struct naming *naming, const struct name *base, struct sum offset, u32 point,
		    struct access access, struct names *found);
/* Adds the names for what is at @address. */
void naming__object(struct naming *naming, const struct sum *address, u32 point,
		    struct access access, struct names *found);
/* Writes nothing if a part of it has no name. */
void naming__put_number(struct naming *naming, const struct sum *sum, u32 point,
			struct buffer *out);

/* The first of @names, or what the members of a union share. False if that is nothing. */
bool names__agree(const struct names *names, struct name *agreed);

/* What the source would call the one of @names that is @text, if it were null. NULL for "null". */
const char *names__word_for_null(const struct names *names, const char *text);

/* In variables.c: calls @found for each variable that may stand for a part of @sum, best first. */
typedef void binding_fn(struct naming *naming, const struct binding *binding, void *arg);
void naming__for_each_variable(struct naming *naming, const struct sum *sum, u32 point,
			       binding_fn *found, void *arg);

/* In externals.c: the global variable around @address, or whose address a load from there gives. */
bool naming__global(struct naming *naming, const struct sum *address, struct name *found);
bool naming__import(struct naming *naming, const struct sum *address, struct name *found);
void naming__result(struct naming *naming, struct node *result, struct names *found);

#endif
