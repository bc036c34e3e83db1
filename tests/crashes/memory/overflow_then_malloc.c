// SPDX-License-Identifier: GPL-2.0-only
/* A formatter writes past a heap buffer, over the links of the free block after it.
 * Much later an innocent malloc follows those links. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "announce.h"

KEEP void pad_cell(char *cell, size_t width)
{
	memset(cell, '0', width);
}
KEEP char *new_row(void)
{
	char *row = malloc(1500);
	row[0] = 0;
	return row;
}
KEEP int next_batch(void)
{
	return *new_row() + 1;
}
KEEP void *keep(void *p)
{
	return p;
}

int main(void)
{
	char *cell = keep(malloc(24)), *spare = keep(malloc(2000));
	keep(malloc(24));
	free(spare);
	keep(malloc(4000));
	pad_cell(cell, 64);
	announce(gettid(), UNKNOWN, 0);
	return next_batch() + 1;
}
