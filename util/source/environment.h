/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cuts a program's copies of its environment out of its memory. The bytes become unknown, and
 * not blank. The environment itself is never stored.
 */
#ifndef SEGVMON_SOURCE_ENVIRONMENT_H
#define SEGVMON_SOURCE_ENVIRONMENT_H

#include "base/buffer.h"
#include "base/hashmap.h"
#include "model/space.h"

/* All zeros to begin with. */
struct environment {
	struct buffer text; /* as much as has arrived: each NAME=VALUE ends in NUL */
	u64 size; /* of it all */
	bool has_size;
	struct hashmap secrets; /* each 8 bytes in a row of a value, and each shorter value */
};

enum cut_mode {
	CUT_COPIES, /* and not a byte more, which on a stack might be a return address */
	CUT_SUSPECT_TEXT, /* also the text around a copy, and any that may be of a variable */
};

/* Call it before cutting. What is in @arguments is no secret: the record has those anyway. */
void environment__index(struct environment *environment, struct cursor arguments);
/* Adds the sorted memory of @from to @to, less what is cut, until that has @max_pieces. */
void environment__cut(const struct environment *environment, const struct memory *from,
		      enum cut_mode mode, struct memory *to, size_t max_pieces);
/* Whether @word, as text, has a copy in it. */
bool environment__is_in(const struct environment *environment, u64 word);
void environment__exit(struct environment *environment);

#endif
