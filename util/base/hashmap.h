/* SPDX-License-Identifier: GPL-2.0-only */
/* A table from 64-bit keys to pointers that are not NULL. All zeros is empty. */
#ifndef SEGVMON_BASE_HASHMAP_H
#define SEGVMON_BASE_HASHMAP_H

#include "base/types.h"

struct hashmap_slot {
	u64 key;
	void *value;
};

struct hashmap {
	struct hashmap_slot *slots;
	size_t nr, capacity;
};

/* Passes each value to @release, unless that is NULL. */
void hashmap__exit(struct hashmap *map, void (*release)(void *));
void *hashmap__get(const struct hashmap *map, u64 key);
/* Replaces any value that @key has. */
void hashmap__put(struct hashmap *map, u64 key, void *value);
/* Returns the value, or NULL if there was none. */
void *hashmap__remove(struct hashmap *map, u64 key);
/* Removes the values for which @drop, which also frees them, returns true. */
void hashmap__prune(struct hashmap *map, bool (*drop)(void *value, void *arg), void *arg);

/* The map must not change meanwhile. */
#define hashmap__for_each(pos, map)                     \
	for (size_t i_ = 0; i_ < (map)->capacity; i_++) \
		if (((pos) = (map)->slots[i_].value))

/* These stand in recordings and signatures, so their results may never change. */
u64 hash_mix(u64 hash, u64 value);
u64 hash_bytes(u64 hash, const void *data, size_t size);
u64 hash_string(u64 hash, const char *text);

#endif
