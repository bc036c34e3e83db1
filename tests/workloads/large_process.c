// SPDX-License-Identifier: GPL-2.0-only
/*
 * large_process MAPPINGS THREADS MIB [HOW]: a child of that size crashes, on a null pointer, or
 * as HOW says, in the middle of its mappings: "protected", "unmapped" or "overflow".
 * Prints the ns from the fault until wait() returned.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long *fault_time;
static pthread_barrier_t started;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static char *map(size_t size, int flags)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

static void *sleep_for_ever(void *arg)
{
	pthread_barrier_wait(&started);
	for (;;)
		pause();
	return arg;
}

static void start_threads(long nr)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 * 1024L);
	pthread_barrier_init(&started, NULL, nr + 1);
	for (long i = 0; i < nr; i++)
		pthread_create(&thread, &small, sleep_for_ever, NULL);
	pthread_barrier_wait(&started);
}

static __attribute__((noinline)) int recurse(volatile char *from)
{
	volatile char frame[256] = { *from };

	return from ? recurse(frame) + frame[1] : 0;
}

static void *overflow(void *arg)
{
	return recurse("") ? arg : NULL;
}

static __attribute__((noinline)) void touch(volatile char *at)
{
	*fault_time = now();
	*at = 1;
}

static void crash(long mappings, long threads, long mib, const char *how)
{
	size_t page = getpagesize();
	char *pages = map((mappings + 2) * page, MAP_PRIVATE);
	char *middle = pages + mappings / 4 * 2 * page;
	pthread_t thread;

	for (long i = 1; i < mappings; i += 2)
		mprotect(pages + i * page, page, PROT_READ);
	if (mib)
		memset(map(mib << 20, MAP_PRIVATE), 1, mib << 20);
	start_threads(threads);
	*middle = 1;
	if (!strcmp(how, "protected"))
		mprotect(middle, page, PROT_NONE);
	if (!strcmp(how, "unmapped"))
		munmap(middle, page);
	if (!strcmp(how, "overflow") && !pthread_create(&thread, NULL, overflow, NULL))
		pthread_join(thread, NULL);
	touch(*how ? middle : NULL);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	fault_time = (long long *)map(sizeof(*fault_time), MAP_SHARED);
	if (!fork())
		crash(atol(argv[1]), atol(argv[2]), atol(argv[3]), argv[4] ?: "");
	wait(NULL);
	printf("%lld\n", now() - *fault_time);
	return 0;
}
