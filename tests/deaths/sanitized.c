// SPDX-License-Identifier: GPL-2.0-only
/* One bug for each argument. With any other it fails soundly, with the status of a sanitizer. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

static char *volatile kept;
static int hits;

KEEP void fill_row(int at)
{
	kept = malloc(8);
	kept[at] = 1;
}

KEEP void copy_name(int size)
{
	kept = malloc(8);
	memset(kept, 'x', size);
	kept = NULL;
}

KEEP void make_session(void)
{
	for (int i = 0; i < 10; i++)
		kept = malloc(24);
	kept = NULL;
}

KEEP int add_fee(int amount)
{
	return amount + INT_MAX;
}

KEEP void *count_hit(void *arg)
{
	hits++;
	return arg;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	if (!strcmp(argv[1], "row"))
		fill_row(argc + 6);
	if (!strcmp(argv[1], "name"))
		copy_name(argc + 7);
	if (!strcmp(argv[1], "leak"))
		make_session();
	if (!strcmp(argv[1], "fee"))
		hits = add_fee(argc);
	if (strcmp(argv[1], "race") != 0)
		return 1;
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, count_hit, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 1;
}
