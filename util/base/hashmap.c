// SPDX-License-Identifier: GPL-2.0-only
#include "base/hashmap.h"
#include <string.h>
#include "base/alloc.h"

#define MIN_CAPACITY 16

u64 hash_mix(u64 hash, u64 value)
{
	hash = (hash * 0x9e3779b97f4a7c15ULL + 1) ^ value;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
	return hash ^ hash >> 32;
}

u64 hash_bytes(u64 hash, const void *data, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, (const u8 *)data + done, min(size - done, sizeof(word)));
		hash = hash_mix(hash, word);
	}
	return hash_mix(hash, size);
}

u64 hash_string(u64 hash, const char *text)
{
	return hash_bytes(hash, text, text ? strlen(text) : 0);
}

static size_t home_of(const struct hashmap *map, u64 key)
{
	return (key * 0x9e3779b97f4a7c15ULL >> 32) & (map->capacity - 1);
}

/* The slot that has @key, or the free one where it would go. */
static struct hashmap_slot *find_slot(const struct hashmap *map, u64 key)
{
	size_t i = home_of(map, key);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

static void rebuild(struct hashmap *map, size_t capacity)
{
	struct hashmap old = *map;

	map->slots = xzalloc(capacity * sizeof(*map->slots));
	map->capacity = capacity;
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].value)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	}
	free(old.slots);
}

void hashmap__exit(struct hashmap *map, void (*release)(void *))
{
	void *value;

	hashmap__for_each(value, map) {
		if (release)
			release(value);
	}
	free(map->slots);
	*map = (struct hashmap){};
}

void *hashmap__get(const struct hashmap *map, u64 key)
{
	return map->nr ? find_slot(map, key)->value : NULL;
}

void hashmap__put(struct hashmap *map, u64 key, void *value)
{
	struct hashmap_slot *slot;

	if (2 * map->nr >= map->capacity)
		rebuild(map, max(2 * map->capacity, MIN_CAPACITY));
	slot = find_slot(map, key);
	map->nr += !slot->value;
	*slot = (struct hashmap_slot){ key, value };
}

void *hashmap__remove(struct hashmap *map, u64 key)
{
	size_t mask = map->capacity - 1, hole;
	void *value = hashmap__get(map, key);

	if (!value)
		return NULL;
	hole = find_slot(map, key) - map->slots;
	/* Pull back whatever the hole would cut off from its home. */
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->nr--;
	return value;
}

void hashmap__prune(struct hashmap *map, bool (*drop)(void *value, void *arg), void *arg)
{
	size_t before = map->nr, capacity = MIN_CAPACITY;

	for (size_t i = 0; i < map->capacity; i++) {
		if (map->slots[i].value && drop(map->slots[i].value, arg)) {
			map->slots[i].value = NULL;
			map->nr--;
		}
	}
	if (map->nr == before)
		return;
	while (capacity < 3 * map->nr)
		capacity *= 2;
	rebuild(map, capacity);
}
