// SPDX-License-Identifier: GPL-2.0-only
#include "model/space.h"

void space__exit(struct space *space)
{
	vec__for_each(vma, &space->vmas)
		free(vma->path);
	vec__exit(&space->vmas);
	vec__exit(&space->regions);
	vec__exit(&space->modules.list);
}

/* The index of the first mapping that ends above @address. */
static size_t search(const struct space *space, u64 address)
{
	size_t low = 0, high = space->vmas.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (space->vmas.at[middle].map.end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct vma *vma_of(const struct space *space, size_t index)
{
	return index < space->vmas.nr ? &space->vmas.at[index] : NULL;
}

const struct vma *space__vma_at(const struct space *space, u64 address)
{
	const struct vma *vma = vma_of(space, search(space, address));

	return vma__contains(vma, address) ? vma : NULL;
}

const struct vma *space__vma_below(const struct space *space, u64 address)
{
	return vma_of(space, search(space, address) - 1);
}

const struct vma *space__vma_above(const struct space *space, u64 address)
{
	size_t index = search(space, address);

	return vma_of(space, index + vma__contains(vma_of(space, index), address));
}

static const struct region *region_at(const struct space *space, u64 address)
{
	vec__for_each(region, &space->regions) {
		if (address - region->address < region->size)
			return region;
	}
	return NULL;
}

size_t space__read(const struct space *space, u64 address, void *to, size_t size)
{
	const struct region *region;
	size_t done = 0;

	while (done < size && (region = region_at(space, address + done))) {
		size_t skip = address + done - region->address;
		size_t chunk = min(size - done, region->size - skip);

		memcpy((u8 *)to + done, region->bytes + skip, chunk);
		done += chunk;
	}
	return done;
}

bool space__read_word(const struct space *space, u64 address, u64 *word)
{
	return space__read(space, address, word, sizeof(*word)) == sizeof(*word);
}

const char *vma__name(const struct vma *vma)
{
	if (vma->map.flags & MAPPING_FILE)
		return vma->path ?: "[file]";
	if (vma->map.flags & MAPPING_HEAP)
		return "[heap]";
	if (vma->map.flags & MAPPING_STACK)
		return "[stack]";
	return vma->map.flags & MAPPING_VDSO ? "[vdso]" : "[anon]";
}
