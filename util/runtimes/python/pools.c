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

/* The interpreter's own types may not have been copied, but their symbols show them. */
static bool is_type(const struct memory *memory, u64 address, const struct global_namer *globals)
{
	for (int i = 0; address && i < MAX_METATYPES; i++) {
		u64 its = memory__word(memory, address + offsetof(struct object, type));
		const char *name = globals->name(globals->arg, address);

		if (its == address || (name && strstr(name, "Py") && strstr(name, "_Type")))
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

static bool is_always_tracked(const char *type)
{
	return type && is_any_of(type, LIST("PyFunction_Type", "PyMethod_Type", "PyCell_Type",
					    "PyList_Type", "PySet_Type", "PyModule_Type"));
}

struct freed_object python__freed_object(const struct space *space, u64 address,
					 const struct global_namer *globals)
{
	const struct memory *memory = &space->memory;
	u64 type = memory__word(memory, address + offsetof(struct object, type));
	struct freed_object object = { FREED_BY_PYTHON, address };
	enum verdict verdict;

	if (address % ALIGNMENT || !interpreter__is_loaded(&python_interpreter, space) ||
	    !is_type(memory, type, globals))
		return (struct freed_object){};
	object.type = globals->name(globals->arg, type);
	verdict = ask_pool(memory, address, POOL_SIZE) ?: ask_pool(memory, address, OLD_POOL);
	if (verdict == FREE)
		object.sign = FREED_IS_LISTED;
	else if (verdict == UNSEEN && has_link(memory, address))
		object.sign = FREED_HAS_LINK;
	else if (verdict == IN_USE || !is_always_tracked(object.type) ||
		 !is_untracked(memory, address))
		object.by = NOT_FREED;
	return object;
}
