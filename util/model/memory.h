/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of the bytes of a process, behind one function that reads them. */
#ifndef SEGVMON_MODEL_MEMORY_H
#define SEGVMON_MODEL_MEMORY_H

#include "base/cursor.h"
#include "base/vec.h"

struct region {
	u64 address;
	const u8 *bytes;
	size_t size;
};

/* All zeros knows nothing. */
struct memory {
	VEC(struct region) regions; /* those at hand: by address and apart, once sorted */
	/* Reads the rest as memory__read() does, where there is too much to load; or NULL. */
	size_t (*fetch)(void *arg, u64 address, void *to, size_t size);
	void *fetch_arg;
};

static inline void memory__exit(struct memory *memory)
{
	vec__exit(&memory->regions);
}

/* The bytes must outlive @memory. Call memory__sort() after the last. */
void memory__add(struct memory *memory, u64 address, struct cursor bytes);
void memory__add_all(struct memory *memory, const struct memory *more);
void memory__sort(struct memory *memory);

/* Copies as many of the @size bytes at @address as are known in a row. Returns how many. */
size_t memory__read(const struct memory *memory, u64 address, void *to, size_t size);
bool memory__read_word(const struct memory *memory, u64 address, u64 *word);
/* 0 if it is not known. */
u64 memory__word(const struct memory *memory, u64 address);

#endif
