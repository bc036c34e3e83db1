// SPDX-License-Identifier: GPL-2.0-only
/* mmap fails, but its result is compared with NULL instead of MAP_FAILED.
 * Reading 16 bytes into the result wraps round to address 0xf, which looks like NULL. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

KEEP char *map_archive(int fd)
{
	return mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
}
KEEP int archive_version(const char *map)
{
	return map[16];
}
KEEP int open_archive(int fd)
{
	char *map = map_archive(fd);
	return map ? archive_version(map) + 1 : -1;
}

int main(void)
{
	announce(gettid(), (void *)0xf, 0);
	return open_archive(-1) + 1;
}
