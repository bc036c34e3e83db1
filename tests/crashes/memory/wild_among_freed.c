// SPDX-License-Identifier: GPL-2.0-only
/* An index is loaded from a snapshot, with a pointer that meant something only to the process that
 * saved it. The index is live; the blocks on both sides of it, to which the stack still points, are
 * free. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include "announce.h"

#define SAVED_ROOT 0x3a5c71e42d60
#define COUNT	   7

struct page {
	long keys;
};
struct index {
	struct page *root;
	long depth, rows;
};

KEEP void *new_block(void)
{
	return malloc(sizeof(struct index));
}
KEEP void load_snapshot(struct index *index)
{
	static const long snapshot[] = { SAVED_ROOT, 2, 800 };

	memcpy(index, snapshot, sizeof(*index));
}
KEEP void drop_others(void **blocks, int kept)
{
	for (int i = 0; i < COUNT; i++)
		if (i != kept)
			free(blocks[i]);
}
KEEP long root_keys(struct index *index)
{
	return index->root->keys;
}

int main(void)
{
	void *blocks[COUNT];

	for (int i = 0; i < COUNT; i++)
		blocks[i] = new_block();
	load_snapshot(blocks[3]);
	drop_others(blocks, 3);
	announce(gettid(), (void *)SAVED_ROOT, 0);
	return root_keys(blocks[3]) + 1;
}
