// SPDX-License-Identifier: GPL-2.0-only
/* A table is filled from its top down and unmapped, and a read-only mapping takes its place.
 * A stale pointer then writes to the page that was filled first, 400 faults ago. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define PAGES 400L
#define SIZE  (PAGES * PAGE)

KEEP void set_slot(char *slot)
{
	*slot = 1;
}
KEEP char *build_table(void)
{
	char *table = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (long page = PAGES; page--;)
		set_slot(table + page * PAGE);
	return table;
}
KEEP int drop_table(char *table)
{
	return munmap(table, SIZE) + 1;
}
KEEP char *map_snapshot(char *hint)
{
	return mmap(hint, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
KEEP int mark_newest(char *slot)
{
	set_slot(slot);
	return 0;
}

int main(void)
{
	char *table = build_table(), *newest = table + SIZE - PAGE;
	drop_table(table);
	if (map_snapshot(table) != table)
		return 77;
	announce(gettid(), newest, gettid());
	return mark_newest(newest) + 1;
}
