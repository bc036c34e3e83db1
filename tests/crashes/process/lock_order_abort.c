// SPDX-License-Identifier: GPL-2.0-only
/* Two threads take two mutexes in opposite orders, and wait for each other for ever.
 * A watchdog thread sees no progress and calls abort(). */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER,
		       file_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t started;
static volatile int progress;

KEEP void load_page(void)
{
	pthread_mutex_lock(&index_lock);
	pthread_barrier_wait(&started);
	pthread_mutex_lock(&file_lock);
	progress++;
}
KEEP void save_page(void)
{
	pthread_mutex_lock(&file_lock);
	pthread_barrier_wait(&started);
	pthread_mutex_lock(&index_lock);
	progress++;
}
KEEP void *loader_thread(void *arg)
{
	load_page();
	return arg;
}
KEEP void *saver_thread(void *arg)
{
	save_page();
	return arg;
}
KEEP void check_progress(void)
{
	usleep(300000);
	if (!progress)
		abort();
}
KEEP void *watchdog_thread(void *arg)
{
	announce(gettid(), UNKNOWN, 0);
	pthread_barrier_wait(&started);
	check_progress();
	return arg;
}

int main(void)
{
	pthread_t loader, saver, watchdog;
	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&loader, NULL, loader_thread, NULL);
	pthread_create(&saver, NULL, saver_thread, NULL);
	pthread_create(&watchdog, NULL, watchdog_thread, NULL);
	return pthread_join(loader, NULL) + 1;
}
