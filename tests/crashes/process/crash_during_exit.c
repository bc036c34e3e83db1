// SPDX-License-Identifier: GPL-2.0-only
/* The main thread calls exit() without stopping its worker. An exit handler clears the log's
 * pointer, and the worker then reads through it. Only the main thread's stack says why. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

struct log {
	long fd, level;
};

static struct log *current_log;
static sem_t closed;

KEEP int wait_for_disk(void)
{
	sem_post(&closed);
	return sleep(30) + 1;
}
KEEP void close_log(void)
{
	struct log *log = current_log;
	current_log = NULL;
	log->fd = -wait_for_disk();
}
KEEP long log_level(void)
{
	return current_log->level;
}
KEEP void *sync_thread(void *arg)
{
	announce(gettid(), (void *)8, 0);
	sem_wait(&closed);
	return log_level() ? arg : NULL;
}
KEEP void quit(int status)
{
	exit(status);
}

int main(void)
{
	static struct log log = { 2, 1 };
	pthread_t worker;
	current_log = &log;
	atexit(close_log);
	sem_init(&closed, 0, 0);
	pthread_create(&worker, NULL, sync_thread, NULL);
	quit(0);
	return 1;
}
