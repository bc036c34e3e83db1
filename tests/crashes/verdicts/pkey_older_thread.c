// SPDX-License-Identifier: GPL-2.0-only
/* One thread allocates a protection key and tags a table with it. A thread that is not its
 * descendant has no rights to that key, and reads the table, which is mapped read-write. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

static long *table;
static volatile pid_t starter;

KEEP int tag_table(void)
{
	int key = pkey_alloc(0, 0);
	return key < 0 || pkey_mprotect(table, PAGE, PROT_READ | PROT_WRITE, key);
}
KEEP void *start_engine(void *arg)
{
	starter = gettid();
	table = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (tag_table())
		_exit(77);
	table[2] = 1;
	return arg;
}
KEEP long dispatch_entry(int i)
{
	return table[i];
}
KEEP long run_script(void)
{
	return dispatch_entry(2) + 1;
}

int main(void)
{
	pthread_t t;
	pthread_create(&t, NULL, start_engine, NULL);
	pthread_join(t, NULL);
	announce(gettid(), table + 2, starter);
	return run_script() + 1;
}
