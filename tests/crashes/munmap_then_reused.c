// SPDX-License-Identifier: GPL-2.0-only
/* A thread unmaps a buffer and exits, and the address is then reused for a read-only mapping.
 * A stale pointer to the old buffer is written through and hits the new mapping. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define SIZE (8 * PAGE)
static char *buffer;
static pid_t releaser;

KEEP int release_buffer(void)
{
	return munmap(buffer, SIZE) + 1;
}
KEEP void *releaser_thread(void *arg)
{
	releaser = gettid();
	release_buffer();
	return arg;
}
KEEP int map_dictionary(void)
{
	return mmap(buffer, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		    0) == buffer;
}
KEEP int store_byte(char *p)
{
	*p = 1;
	return 0;
}
KEEP int append_record(void)
{
	return store_byte(buffer + 4100) + 1;
}

int main(void)
{
	pthread_t t;
	buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	append_record();
	pthread_create(&t, NULL, releaser_thread, NULL);
	pthread_join(t, NULL);
	if (!map_dictionary())
		return 77;
	announce(gettid(), buffer + 4100, releaser);
	return append_record() + 1;
}
