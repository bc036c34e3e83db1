// SPDX-License-Identifier: GPL-2.0-only
#include "code/search.h"

#include "arch/arch.h"

#define WINDOW	(256 * KiB)
#define OVERLAP 256 /* no find is longer */

struct window {
	u8 *bytes;
	u64 address;
	size_t size;
};

/* Moves on through the segments that have all of @flags. Returns false after the last. */
static bool window__next(struct window *window, const struct image *image, u32 flags)
{
	window->address += window->size == WINDOW ? WINDOW - OVERLAP : window->size;
	window->address = image__next_loaded(image, window->address, flags);
	window->size = image__read(image, window->address, window->bytes, WINDOW);
	return window->size;
}

bool image__search(const struct image *image, struct cursor bytes, u64 *address)
{
	u8 *room __free = xzalloc(WINDOW);

	for (struct window window = { room, *address }; window__next(&window, image, 0);) {
		const u8 *found = memmem(room, window.size, bytes.at, bytes.left);

		*address = window.address + (found ? found - room : 0);
		if (found)
			return true;
	}
	return false;
}

bool image__find_reference(const struct image *image, const struct arch *arch, u64 target,
			   u64 *address)
{
	u8 *room __free = xzalloc(WINDOW);

	for (struct window window = { room, *address }; window__next(&window, image, PF_X);) {
		size_t offset = arch->find_reference(room, window.size, window.address, target);

		*address = window.address + offset;
		if (offset < window.size)
			return true;
	}
	return false;
}
