/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells an object that an interpreter's own allocator holds as free. */
#ifndef SEGVMON_RUNTIMES_FREED_OBJECT_H
#define SEGVMON_RUNTIMES_FREED_OBJECT_H

#include "model/space.h"

struct freed_object {
	enum { NOT_FREED, FREED_BY_PYTHON, FREED_BY_RUBY } by;
	u64 address;
	u64 type; /* the address of what it was an instance of; or 0 */
	bool is_sure; /* more of the free list was seen than the object's own link */
	bool is_untracked; /* with NOT_FREED: it is referred to, but the collector has let it go */
};

/* Each takes any address, and finds nothing unless its interpreter is in the process. */
struct freed_object python__freed_object(const struct space *space, u64 address);
struct freed_object ruby__freed_object(const struct space *space, u64 address);
/* Of the type with that symbol, which may be NULL: whether only its freed objects are untracked. */
bool python__always_tracks(const char *type);

#endif
