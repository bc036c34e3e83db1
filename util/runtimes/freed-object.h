/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells an object that an interpreter's own allocator holds as free. */
#ifndef SEGVMON_RUNTIMES_FREED_OBJECT_H
#define SEGVMON_RUNTIMES_FREED_OBJECT_H

#include "model/space.h"

struct freed_object {
	enum { NOT_FREED, FREED_BY_PYTHON, FREED_BY_RUBY } by;
	u64 address;
	const char *type; /* the symbol of what it was an instance of; or NULL */
	enum {
		FREED_IS_UNTRACKED, /* by the collector, which tracks all such objects */
		FREED_HAS_LINK,
		FREED_IS_LISTED, /* more of the free list was seen than its own link */
	} sign;
};

/* Gives the symbol of the global at an address, or NULL. */
struct global_namer {
	const char *(*name)(const void *arg, u64 address);
	const void *arg;
};

/* Each takes any address, and finds nothing unless its interpreter is in the process. */
struct freed_object python__freed_object(const struct space *space, u64 address,
					 const struct global_namer *globals);
struct freed_object ruby__freed_object(const struct space *space, u64 address);

#endif
