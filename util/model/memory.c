// SPDX-License-Identifier: GPL-2.0-only
#include "model/memory.h"

void memory__add(struct memory *memory, u64 address, struct cursor bytes)
{
	if (address + bytes.left > address)
		vec__push(&memory->regions, (struct region){ address, bytes.at, bytes.left });
}

void memory__add_all(struct memory *memory, const struct memory *more)
{
	vec__for_each(region, &more->regions)
		vec__push(&memory->regions, *region);
}

static int by_address(const void *a, const void *b)
{
	const struct region *x = a, *y = b;

	return compare(x->address, y->address) ?: compare(y->size, x->size);
}

void memory__sort(struct memory *memory)
{
	size_t kept = 0;
	u64 end = 0;

	vec__sort(&memory->regions, by_address);
	vec__for_each(region, &memory->regions) {
		u64 overlap = end > region->address ? end - region->address : 0;

		if (overlap >= region->size)
			continue;
		end = region->address + region->size;
		memory->regions.at[kept++] = (struct region){ region->address + overlap,
							      region->bytes + overlap,
							      region->size - overlap };
	}
	memory->regions.nr = kept;
}

static int against_region(const void *key, const void *element)
{
	const struct region *region = element;
	u64 address = *(const u64 *)key;

	return address < region->address ? -1 : address - region->address >= region->size;
}

static const struct region *region_at(const struct memory *memory, u64 address)
{
	if (!memory->regions.nr)
		return NULL;
	return bsearch(&address, memory->regions.at, memory->regions.nr, sizeof(struct region),
		       against_region);
}

size_t memory__read(const struct memory *memory, u64 address, void *to, size_t size)
{
	const struct region *region;
	size_t done = 0;

	while (done < size && (region = region_at(memory, address + done))) {
		size_t skip = address + done - region->address;
		size_t chunk = min(size - done, region->size - skip);

		memcpy((u8 *)to + done, region->bytes + skip, chunk);
		done += chunk;
	}
	if (done < size && memory->fetch)
		done += memory->fetch(memory->fetch_arg, address + done, (u8 *)to + done,
				      size - done);
	return done;
}

bool memory__read_word(const struct memory *memory, u64 address, u64 *word)
{
	return memory__read(memory, address, word, sizeof(*word)) == sizeof(*word);
}

u64 memory__word(const struct memory *memory, u64 address)
{
	u64 word;

	return memory__read_word(memory, address, &word) ? word : 0;
}
