// SPDX-License-Identifier: GPL-2.0-only
/*
 * many_threads N PAGES [early]: parks N threads that have each faulted. One more touches PAGES
 * pages, whose address is printed, and crashes. It comes after some that have touched them too, and
 * ended. If it is early, it starts before the N, and waits for them halfway.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_barrier_t ready, halfway;
static volatile char *pages;
static int nthreads, npages;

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
	pause();
	return a;
}

static void touch(int from, int to)
{
	for (int i = from; i < to; i++)
		pages[i * 4096L] = 1;
}

static void *pass_by(void *a)
{
	touch(0, npages);
	madvise((void *)pages, npages * 4096L, MADV_DONTNEED);
	return a;
}

static void start_crowd(void)
{
	pthread_attr_t small;
	pthread_t t;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	for (int i = 0; i < nthreads; i++) {
		if (pthread_create(&t, &small, park, 0))
			exit(1);
	}
	pthread_barrier_wait(&ready);
}

static void *crash(void *is_early)
{
	touch(0, npages / 2);
	if (is_early) {
		pthread_barrier_wait(&halfway);
		pthread_barrier_wait(&halfway);
	}
	touch(npages / 2, npages);
	*(volatile char *)0x1234 = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t t;

	if (argc < 3)
		return 2;
	nthreads = atoi(argv[1]);
	pages = fresh(npages = atoi(argv[2]));
	printf("{\"base\":%lu}\n", (unsigned long)pages);
	fflush(stdout);
	pthread_barrier_init(&ready, 0, nthreads + 1);
	pthread_barrier_init(&halfway, 0, 2);
	if (!argv[3])
		start_crowd();
	for (int i = 0; i < 20; i++) {
		if (pthread_create(&t, 0, pass_by, 0) || pthread_join(t, 0))
			return 1;
	}
	if (pthread_create(&t, 0, crash, argv[3]))
		return 1;
	if (argv[3]) {
		pthread_barrier_wait(&halfway);
		start_crowd();
		pthread_barrier_wait(&halfway);
	}
	pthread_join(t, 0);
}
