// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the bytes of a value. */
#include "code/value-text.h"

void object__set(struct object *object, u64 offset, const void *bytes, u64 size)
{
	if (offset >= MAX_OBJECT || !size)
		return;
	size = min(size, MAX_OBJECT - offset);
	memcpy(object->bytes + offset, bytes, size);
	memset(object->known + offset, true, size);
}

bool object__has_any(const struct object *object, u64 offset, u64 size)
{
	return offset < MAX_OBJECT &&
	       memchr(object->known + offset, true, min(size, MAX_OBJECT - offset));
}

/* What the loader relocates is in a segment that begins as writable, and so is left out. */
static size_t read_constant(const struct view *view, u64 address, void *to, size_t size)
{
	const struct vma *vma = space__vma_at(view->space, address);
	struct placed_image placed;

	if (!vma__allows(vma, MAPPING_FILE | MAPPING_READ) || (vma->flags & MAPPING_WRITE))
		return 0;
	vec__for_each(module, &view->space->modules.list) {
		const struct image_layout *layout;
		u64 at;

		if (module->info.removed || module->info.file.ino != vma->file.ino ||
		    !symbols__place(view->symbols, module, &placed))
			continue;
		layout = image__layout(placed.image);
		at = address - placed.bias;
		if (at >= layout->start && at < (layout->relro_start ?: layout->end))
			return image__read(placed.image, at, to, min(size, vma->end - address));
	}
	return 0;
}

void object__read(struct object *object, const struct view *view, u64 offset, u64 address, u64 size)
{
	u8 bytes[MAX_OBJECT];
	size_t got;

	size = min(size, sizeof(bytes));
	got = memory__read(&view->space->memory, address, bytes, size);
	got = got ?: read_constant(view, address, bytes, size);
	object__set(object, offset, bytes, got);
}
