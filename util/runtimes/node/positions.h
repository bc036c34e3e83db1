/* SPDX-License-Identifier: GPL-2.0-only */
/* V8's tables, which lead from a place in code to a place in a script. */
#ifndef SEGVMON_RUNTIMES_NODE_POSITIONS_H
#define SEGVMON_RUNTIMES_NODE_POSITIONS_H

#include "base/cursor.h"
#include "runtimes/node/layout.h"

/* Each is -1 if there is none. */
struct v8_position {
	s64 offset; /* in characters */
	s64 site; /* the number of the inlined call that it is in */
};

struct v8_position v8_position__unpack(u64 packed);
/* Of the code at @offset. Unless it @is_whole, @table is only the beginning. */
struct v8_position v8_position__at(const struct v8_layout *layout, struct cursor table,
				   bool is_whole, s64 offset);
/* The bytecode whose baseline code returns to @offset; or -1. @table has the size of each one's. */
s64 v8_bytecode__at(const struct v8_layout *layout, struct cursor bytecode, struct cursor table,
		    u64 offset);

#endif
