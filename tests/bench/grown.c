// SPDX-License-Identifier: GPL-2.0-only
/*
 * grown THREADS BLOCKS [wait]: a process of that size. It overflows its last block, and glibc
 * aborts it; or it prints a line and waits.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static pthread_barrier_t started;

/* Each holds a lock, and every second one waits for its neighbour's. */
static struct worker {
	pthread_mutex_t lock;
	char *buffer;
} * workers;

static KEEP void *work(void *arg)
{
	struct worker *worker = arg;

	pthread_mutex_lock(&worker->lock);
	worker->buffer = malloc(100);
	pthread_barrier_wait(&started);
	if ((worker - workers) % 2)
		pthread_mutex_lock(&worker[-1].lock);
	pause();
	return NULL;
}

static void start_threads(long nr)
{
	pthread_attr_t small;
	pthread_t thread;

	workers = calloc(nr, sizeof(*workers));
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16UL * getpagesize());
	pthread_barrier_init(&started, NULL, nr + 1);
	for (long i = 0; i < nr; i++) {
		if (pthread_create(&thread, &small, work, &workers[i]))
			exit(2);
	}
	pthread_barrier_wait(&started);
}

/* A list, with a free block after every third of its own. */
static void fill_heap(long nr)
{
	static void **lists[2];

	for (long i = 0; i < nr; i++) {
		void **block = malloc(24 + i % 3 * 16), ***list = &lists[i % 4 == 3];

		*block = *list;
		*list = block;
	}
	for (void **block = lists[1], **next; block; block = next) {
		next = *block;
		free(block);
	}
}

static KEEP void overflow(char *block, size_t size)
{
	memset(block, 'x', size);
}

int main(int argc, char **argv)
{
	char *first, *second;

	if (argc < 3)
		return 2;
	start_threads(atol(argv[1]));
	fill_heap(atol(argv[2]));
	if (argv[3]) {
		puts("ready");
		fflush(stdout);
		pause();
	}
	first = malloc(200);
	second = malloc(200);
	overflow(first, 216);
	overflow(second, 1);
	free(second);
	free(first);
	return 0;
}
