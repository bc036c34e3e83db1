// SPDX-License-Identifier: GPL-2.0-only
/* The demo's bug: one thread evicts a table that another is still reading. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROWS	 8L
#define ROW_SIZE 4096L
#define KEEP	 __attribute__((noipa))

static volatile char *table;
static sem_t warm, evicted;

static KEEP int read_row(long row)
{
	return table[row * ROW_SIZE + 24];
}

static KEEP int evict_table(void)
{
	return munmap((void *)table, ROWS * ROW_SIZE) == 0;
}

static void *evictor(void *arg)
{
	pthread_setname_np(pthread_self(), "evictor");
	sem_wait(&warm);
	evict_table();
	sem_post(&evicted);
	return arg;
}

static void *reader(void *arg)
{
	pthread_setname_np(pthread_self(), "reader");
	for (long row = 0; row < ROWS; row++)
		read_row(row);
	sem_post(&warm);
	sem_wait(&evicted);
	usleep(1000);
	read_row(3);
	return arg;
}

int main(void)
{
	pthread_t threads[2];

	table = mmap(NULL, ROWS * ROW_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sem_init(&warm, 0, 0);
	sem_init(&evicted, 0, 0);
	pthread_create(&threads[0], NULL, evictor, NULL);
	pthread_create(&threads[1], NULL, reader, NULL);
	return pthread_join(threads[1], NULL);
}
