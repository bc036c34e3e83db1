// SPDX-License-Identifier: GPL-2.0-only
/* realloc grows a large buffer by moving its pages with mremap.
 * A cursor into the old place is then written through. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define SIZE (1 << 20)
static char *text;

KEEP int grow_text(size_t size)
{
	return (text = realloc(text, size)) != NULL;
}
KEEP int put_char(char *cursor)
{
	*cursor = 'x';
	return 0;
}
KEEP int append_line(char *cursor)
{
	return put_char(cursor) + 1;
}

int main(void)
{
	text = malloc(SIZE);
	char *cursor = text + 40000;
	append_line(cursor);
	/* Occupy the page above, if it is free, so that the buffer cannot grow in place. */
	mmap((void *)(((uintptr_t)text + SIZE + PAGE - 1) & -PAGE), PAGE, PROT_NONE,
	     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	grow_text(16 * SIZE);
	announce(gettid(), cursor, gettid());
	return append_line(cursor) + 1;
}
