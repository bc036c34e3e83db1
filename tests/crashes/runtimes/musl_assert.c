// SPDX-License-Identifier: GPL-2.0-only
/* A ring is pushed to when it is full: an assertion fails or, given an argument, the code calls
 * abort itself. The C library is musl, whose functions have no unwind tables. */
#define _GNU_SOURCE
#include <assert.h>
#include <stdlib.h>
#include "announce.h"

struct ring {
	int used, size, strict;
};

KEEP int ring_push(struct ring *ring)
{
	if (ring->strict && ring->used == ring->size)
		abort();
	assert(ring->used < ring->size);
	return ++ring->used;
}
KEEP int queue_event(struct ring *ring)
{
	return ring_push(ring) + 1;
}

int main(int argc, char **argv)
{
	struct ring ring = { 8, 8, argc > 1 };

	announce(gettid(), UNKNOWN, 0);
	return queue_event(&ring) + 1;
}
