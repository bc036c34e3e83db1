// SPDX-License-Identifier: GPL-2.0-only
/* A slot that Ruby's collector has swept has no flags, and a link in place of its class. */
#include "runtimes/freed-object.h"
#include "runtimes/script.h"

#define SLOT_SIZE  40 /* the larger ones are multiples of it, and all are aligned to it */
#define PAGE_REACH (64 * KiB)

struct slot {
	u64 flags, next;
};

static bool is_free(const struct memory *memory, u64 address, struct slot *slot)
{
	return address % SLOT_SIZE == 0 &&
	       memory__read(memory, address, slot, sizeof(*slot)) == sizeof(*slot) &&
	       !slot->flags && slot->next != address && slot->next % SLOT_SIZE == 0 &&
	       (!slot->next || (slot->next ^ address) < PAGE_REACH);
}

struct freed_object ruby__freed_object(const struct space *space, u64 address)
{
	struct slot slot, next;

	/* Zeroed memory would pass for the last of a list. */
	if (!interpreter__is_loaded(&ruby_interpreter, space) ||
	    !is_free(&space->memory, address, &slot) || !slot.next ||
	    !is_free(&space->memory, slot.next, &next))
		return (struct freed_object){};
	return (struct freed_object){ FREED_BY_RUBY, address,
				      .sign = next.next ? FREED_IS_LISTED : FREED_HAS_LINK };
}
