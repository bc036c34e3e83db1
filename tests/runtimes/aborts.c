// SPDX-License-Identifier: GPL-2.0-only
/* Three bugs that all end in abort(), one of them in a thread and one in a callback of libc's. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noipa))

static KEEP void *check_quota(void *arg)
{
	abort();
	return arg;
}

static KEEP void *worker(void *arg)
{
	return (char *)check_quota(arg) + 1;
}

static KEEP int compare_keys(const void *a, const void *b)
{
	if (*(const int *)a != *(const int *)b)
		abort();
	return 0;
}

static KEEP int sort_keys(void)
{
	int keys[] = { 3, 1, 2 };

	qsort(keys, 3, sizeof(*keys), compare_keys);
	return keys[0];
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		return !check_quota(NULL);
	if (!strcmp(argv[1], "callback"))
		return sort_keys() + 1;
	pthread_create(&thread, NULL, worker, NULL);
	return pthread_join(thread, NULL);
}
