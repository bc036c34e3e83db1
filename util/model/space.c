// SPDX-License-Identifier: GPL-2.0-only
#include "model/space.h"

#include "base/bisect.h"

void space__exit(struct space *space)
{
	vec__for_each(vma, &space->vmas)
		free(vma->path);
	vec__exit(&space->vmas);
	memory__exit(&space->memory);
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

/* The index of the first mapping that ends above @address. */
static size_t search(const struct space *space, u64 address)
{
	return vec__first_above(&space->vmas, end, address);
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
