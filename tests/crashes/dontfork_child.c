// SPDX-License-Identifier: GPL-2.0-only
/* The parent marks a page MADV_DONTFORK and forks.
 * The child reads the page, which it did not inherit; the parent exits with status 0. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include "announce.h"

KEEP int pin_for_device(void *p)
{
	return madvise(p, PAGE, MADV_DONTFORK) + 1;
}
KEEP long read_job(long *p)
{
	return *p;
}
KEEP long run_child_job(long *p)
{
	return read_job(p) + 1;
}

int main(void)
{
	long *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pid_t parent = gettid();
	page[8] = 1;
	pin_for_device(page);
	if (!fork()) {
		announce(gettid(), page + 8, parent);
		_exit(run_child_job(page + 8));
	}
	wait(NULL);
	return 0;
}
