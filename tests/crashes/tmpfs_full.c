// SPDX-License-Identifier: GPL-2.0-only
/* A sparse 1 MiB file is mapped on a private tmpfs that holds only 64 KiB.
 * Writing the seventeenth page finds no space, although it is well inside the file. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "announce.h"

KEEP int write_slot(char *p)
{
	*p = 1;
	return 0;
}
KEEP int fill_ring(char *map)
{
	int n = 0;
	for (int page = 0; page < 256; page++)
		n += write_slot(map + page * 4096);
	return n;
}

int main(int argc, char **argv)
{
	char dir[2048], path[4096];
	snprintf(dir, sizeof dir, "%s/small-shm", getenv("TMPDIR") ?: "/tmp");
	if (argc < 2 || strcmp(argv[1], "--mounted")) {
		/* Start again, with the same pid, in a mount namespace of our own. */
		mkdir(dir, 0700);
		execlp("unshare", "unshare", geteuid() ? "-rm" : "-m", "sh", "-c",
		       "mount -n -t tmpfs -o size=64k none \"$1\" || exit 77; exec \"$0\" "
		       "--mounted",
		       argv[0], dir, (char *)NULL);
		return 77;
	}
	snprintf(path, sizeof path, "%s/ring", dir);
	int fd = open(path, O_RDWR | O_CREAT, 0600);
	if (fd < 0 || ftruncate(fd, 1 << 20))
		return 77;
	char *map = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	announce(gettid(), map + 16 * 4096, 0);
	return fill_ring(map) + 1;
}
