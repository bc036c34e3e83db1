// SPDX-License-Identifier: GPL-2.0-only
/* A thread sleeps while it holds a mutex, and another waits for that mutex. The main thread loses
 * patience and calls abort(). The wait would have ended: there is no cycle. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t started;
static volatile int answered;

KEEP int upload_backup(void)
{
	return sleep(30) + 1;
}
KEEP void *backup_thread(void *arg)
{
	pthread_mutex_lock(&store_lock);
	pthread_barrier_wait(&started);
	upload_backup();
	pthread_mutex_unlock(&store_lock);
	return arg;
}
KEEP int read_key(void)
{
	pthread_mutex_lock(&store_lock);
	answered = 1;
	return pthread_mutex_unlock(&store_lock);
}
KEEP void *query_thread(void *arg)
{
	pthread_barrier_wait(&started);
	return read_key() ? NULL : arg;
}
KEEP int enforce_deadline(void)
{
	usleep(300000);
	if (!answered)
		abort();
	return 0;
}

int main(void)
{
	pthread_t backup, query;
	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&backup, NULL, backup_thread, NULL);
	pthread_create(&query, NULL, query_thread, NULL);
	announce(gettid(), UNKNOWN, 0);
	pthread_barrier_wait(&started);
	return enforce_deadline() + 1;
}
