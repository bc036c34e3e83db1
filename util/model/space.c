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

void space__add_vma(struct space *space, struct vma vma)
{
	const struct vma *last = space->vmas.nr ? vec__last(&space->vmas) : NULL;

	if ((vma.flags & MAPPING_SAME_PATH) && !vma.path && last && last->path &&
	    last->file.ino == vma.file.ino)
		vma.path = xstrdup(last->path);
	vma.flags &= ~MAPPING_SAME_PATH;
	/* The walk takes no lock, and another thread may have merged two mappings under it. */
	if (last && vma.start < last->end) {
		vma.offset += last->end - vma.start;
		vma.start = last->end;
	}
	if (vma.start < vma.end)
		vec__push(&space->vmas, vma);
	else
		free(vma.path);
}

void space__add_memory(struct space *space, u64 address, struct cursor bytes)
{
	if (address + bytes.left > address)
		vec__push(&space->regions, (struct region){ address, bytes.at, bytes.left });
}

static int by_address(const void *a, const void *b)
{
	const struct region *x = a, *y = b;

	return compare(x->address, y->address) ?: compare(y->size, x->size);
}

void space__sort_memory(struct space *space)
{
	size_t kept = 0;
	u64 end = 0;

	vec__sort(&space->regions, by_address);
	vec__for_each(region, &space->regions) {
		u64 overlap = end > region->address ? end - region->address : 0;

		if (overlap >= region->size)
			continue;
		end = region->address + region->size;
		space->regions.at[kept++] = (struct region){ region->address + overlap,
							     region->bytes + overlap,
							     region->size - overlap };
	}
	space->regions.nr = kept;
}

/* The index of the first mapping that ends above @address. */
static size_t search(const struct space *space, u64 address)
{
	size_t low = 0, high = space->vmas.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (space->vmas.at[middle].end <= address)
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

static int against_region(const void *key, const void *element)
{
	const struct region *region = element;
	u64 address = *(const u64 *)key;

	return address < region->address ? -1 : address - region->address >= region->size;
}

static const struct region *region_at(const struct space *space, u64 address)
{
	if (!space->regions.nr)
		return NULL;
	return bsearch(&address, space->regions.at, space->regions.nr, sizeof(struct region),
		       against_region);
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
	if (vma->flags & MAPPING_FILE)
		return vma->path ?: "[file]";
	if (vma->flags & MAPPING_HEAP)
		return "[heap]";
	if (vma->flags & MAPPING_STACK)
		return "[stack]";
	return vma->flags & MAPPING_VDSO ? "[vdso]" : "[anon]";
}

char *path__from_reversed(struct cursor *names, bool cut)
{
	size_t prefix = cut ? strlen("...") : 0, end = prefix + names->left;
	char *path = xzalloc(end + sizeof("/"));
	const char *name;

	memset(path, '.', prefix);
	if (!names->left)
		path[end] = '/';
	while (names->left && (name = cursor__string(names))) {
		size_t size = strlen(name);

		end -= size + 1;
		path[end] = '/';
		for (size_t i = 0; i < size; i++)
			path[end + 1 + i] = name[i];
	}
	return path;
}
