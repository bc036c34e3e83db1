// SPDX-License-Identifier: GPL-2.0-only
/* Another process shortens a file from eight pages to one while it is mapped.
 * The reader then touches a page that now lies past the end of the file. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include "announce.h"

KEEP int rotate_log(const char *path)
{
	return truncate(path, PAGE) + 1;
}
KEEP int read_log_byte(const char *p)
{
	return *p;
}
KEEP int scan_log(const char *map)
{
	return read_log_byte(map + 5 * PAGE + 16) + 1;
}

int main(void)
{
	char path[4096];
	snprintf(path, sizeof path, "%s/journal.%d", getenv("TMPDIR") ?: "/tmp", getpid());
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || ftruncate(fd, 8 * PAGE))
		return 77;
	char *map = mmap(NULL, 8 * PAGE, PROT_READ, MAP_SHARED, fd, 0);
	scan_log(map);
	pid_t rotator = fork();
	if (!rotator)
		_exit(rotate_log(path) - 1);
	waitpid(rotator, NULL, 0);
	announce(gettid(), map + 5 * PAGE + 16, rotator);
	return scan_log(map) + 1;
}
