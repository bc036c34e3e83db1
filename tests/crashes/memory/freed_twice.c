// SPDX-License-Identifier: GPL-2.0-only
/* A cache frees the entry that it evicts, and frees it again when it is cleared.
 * The allocator aborts in the second call; the first is the one that the stack does not show. */
#define _GNU_SOURCE
#include <stdlib.h>
#include "announce.h"

struct cache {
	char *entries[3];
};

KEEP int evict_entry(struct cache *cache, int slot)
{
	free(cache->entries[slot]);
	return 1;
}
KEEP int make_room(struct cache *cache)
{
	return evict_entry(cache, 1) + 1;
}
KEEP int clear_cache(struct cache *cache)
{
	for (int slot = 0; slot < 3; slot++)
		free(cache->entries[slot]);
	return 0;
}

int main(void)
{
	struct cache cache = { { malloc(72), malloc(72), malloc(72) } };

	make_room(&cache);
	announce(gettid(), UNKNOWN, gettid());
	return clear_cache(&cache) + 1;
}
