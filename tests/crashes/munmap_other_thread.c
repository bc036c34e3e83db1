// SPDX-License-Identifier: GPL-2.0-only
/* One thread unmaps a table that another thread is still using.
 * The reader, which had touched the table before, reads it again. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define SIZE (16 * PAGE)
static char *table;
static volatile pid_t evictor;
static sem_t warmed, evicted;

KEEP int evict_table(void)
{
	return munmap(table, SIZE) + 1;
}
KEEP void *evictor_thread(void *arg)
{
	evictor = gettid();
	sem_wait(&warmed);
	evict_table();
	sem_post(&evicted);
	pause();
	return arg;
}
KEEP int read_row(int row)
{
	return table[row * PAGE + 24];
}
KEEP int serve_query(int row)
{
	return read_row(row) + 1;
}
KEEP void *reader_thread(void *arg)
{
	for (int row = 0; row < 8; row++)
		serve_query(row);
	sem_post(&warmed);
	sem_wait(&evicted);
	announce(gettid(), table + 3 * PAGE + 24, evictor);
	serve_query(3);
	return arg;
}

int main(void)
{
	pthread_t r, e;
	table = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sem_init(&warmed, 0, 0);
	sem_init(&evicted, 0, 0);
	pthread_create(&e, NULL, evictor_thread, NULL);
	pthread_create(&r, NULL, reader_thread, NULL);
	return pthread_join(r, NULL);
}
