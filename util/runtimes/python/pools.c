// SPDX-License-Identifier: GPL-2.0-only
/* pymalloc keeps blocks of one size in a pool, and links the free ones by their first words. */
#include "base/text.h"
#include "runtimes/freed-object.h"
#include "runtimes/script.h"

#define ALIGNMENT     16
#define POOL_SIZE     (16 * KiB)
#define OLD_POOL      (4 * KiB) /* before 3.10 */
#define POOL_HEADER   48
#define MAX_BLOCK     512
#define MAX_METATYPES 3
/* Before an object, there may be the collector's two words, and before those two more. */
#define MAX_PREFIX 32

struct pool {
	u64 count, first_free, next, previous;
	u32 arena, size_class, next_offset, max_next_offset;
};

struct object {
	u64 references, type;
};

enum verdict { UNSEEN, IN_USE, FREE };

static bool has_python(const struct space *space)
{
	vec__for_each(module, &space->modules.list) {
		if (python_interpreter.owns(&(struct frame){ .module = module }))
			return true;
	}
	return false;
}

/* The type of all types is its own. */
static bool is_type(const struct memory *memory, u64 address)
{
	for (int i = 0; address && i < MAX_METATYPES; i++) {
		u64 its = memory__word(memory, address + offsetof(struct object, type));

		if (its == address)
			return true;
		address = its;
	}
	return false;
}

static enum verdict ask_pool(const struct memory *memory, u64 object, u64 pool_size)
{
	u64 start = object & -pool_size, size, block;
	struct pool pool;

	if (memory__read(memory, start, &pool, sizeof(pool)) != sizeof(pool))
		return UNSEEN;
	size = (pool.size_class + 1ULL) * ALIGNMENT;
	if (size > MAX_BLOCK || pool.max_next_offset != pool_size - size ||
	    object - start < POOL_HEADER)
		return UNSEEN;
	block = object - (object - start - POOL_HEADER) % size;
	for (u64 at = pool.first_free, steps = pool_size / size; at && steps--;) {
		if (at == block)
			return FREE;
		if (!memory__read_word(memory, at, &at))
			return UNSEEN;
	}
	return IN_USE;
}

/* A reference that was taken or dropped since the free has changed the link a little. */
static bool is_link(u64 word, u64 object)
{
	u64 next = (word + ALIGNMENT / 2) & -ALIGNMENT;

	return (next ^ object) < POOL_SIZE && next % POOL_SIZE >= POOL_HEADER && next != object;
}

/*
 * No count of references is an address. And the collector's two words both point somewhere while
 * it tracks an object, and neither does otherwise.
 */
static bool has_link(const struct memory *memory, u64 object)
{
	u64 words[MAX_PREFIX / WORD_SIZE], *collector = words + 2;

	if (is_link(memory__word(memory, object), object))
		return true;
	if (memory__read(memory, object - MAX_PREFIX, words, sizeof(words)) != sizeof(words) ||
	    collector[1] >= ALIGNMENT)
		return false;
	return is_link(collector[0], object) ||
	       (!collector[0] && is_link(words[0], object) && !memory__word(memory, object));
}

/* The last block of a free list has no link to show. */
static bool is_untracked(const struct memory *memory, u64 object)
{
	u64 collector[2];

	return memory__read(memory, object - sizeof(collector), collector, sizeof(collector)) ==
		       sizeof(collector) &&
	       !collector[0] && collector[1] < ALIGNMENT && memory__word(memory, object);
}

bool python__always_tracks(const char *type)
{
	return type && is_any_of(type, LIST("PyFunction_Type", "PyMethod_Type", "PyCell_Type",
					    "PyList_Type", "PySet_Type", "PyModule_Type"));
}

struct freed_object python__freed_object(const struct space *space, u64 address)
{
	const struct memory *memory = &space->memory;
	u64 type = memory__word(memory, address + offsetof(struct object, type));
	enum verdict verdict;

	if (address % ALIGNMENT || !has_python(space) || !is_type(memory, type))
		return (struct freed_object){};
	verdict = ask_pool(memory, address, POOL_SIZE) ?: ask_pool(memory, address, OLD_POOL);
	if (verdict == IN_USE)
		return (struct freed_object){};
	if (verdict == UNSEEN && !has_link(memory, address))
		return (struct freed_object){ NOT_FREED, address, type,
					      .is_untracked = is_untracked(memory, address) };
	return (struct freed_object){ FREED_BY_PYTHON, address, type, verdict == FREE };
}
