// SPDX-License-Identifier: GPL-2.0-only
/*
 * many_threads N PAGES: parks N threads that have each faulted. One more touches PAGES pages,
 * whose address is printed, and crashes.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_barrier_t ready;
static volatile char *pages;
static int npages;

static volatile char *fresh(int n)
{
	void *p = mmap(0, n * 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (p == MAP_FAILED)
		exit(1);
	return p;
}

static void *park(void *a)
{
	*fresh(1) = 1;
	pthread_barrier_wait(&ready);
	sleep(30);
	return a;
}

static void *crash(void *a)
{
	for (int i = 0; i < npages; i++)
		pages[i * 4096L] = 1;
	*(volatile char *)0x1234 = 1;
	return a;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int n = atoi(argv[1]);
	pthread_t t;
	pthread_attr_t at;
	alarm(30);
	pages = fresh(npages = atoi(argv[2]));
	pthread_attr_init(&at);
	pthread_attr_setstacksize(&at, 65536);
	pthread_barrier_init(&ready, 0, n + 1);
	for (int i = 0; i < n; i++)
		if (pthread_create(&t, &at, park, 0))
			return 1;
	pthread_barrier_wait(&ready);
	printf("{\"base\":%lu}\n", (unsigned long)pages);
	fflush(stdout);
	if (pthread_create(&t, &at, crash, 0))
		return 1;
	pthread_join(t, 0);
}
