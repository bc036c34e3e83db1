/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Remembers which inputs have killed the sandbox. The child says what it is about to
 * parse; if it dies meanwhile, the children that follow it leave that input alone.
 */
#ifndef SEGVMON_SANDBOX_QUARANTINE_H
#define SEGVMON_SANDBOX_QUARANTINE_H

#include "base/hashmap.h"

struct quarantine {
	volatile u64 *current; /* shared with the child; 0 between inputs */
	struct hashmap banned;
};

/* Returns false if the input that @key, which is not 0, stands for is banned. Both take NULL. */
static inline bool quarantine__enter(struct quarantine *quarantine, u64 key)
{
	if (!quarantine)
		return true;
	if (hashmap__get(&quarantine->banned, key))
		return false;
	*quarantine->current = key;
	return true;
}

static inline void quarantine__leave(struct quarantine *quarantine)
{
	if (quarantine)
		*quarantine->current = 0;
}

#endif
