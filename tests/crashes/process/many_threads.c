// SPDX-License-Identifier: GPL-2.0-only
/* The main thread reads through NULL in a process with 500 other threads.
 * All but the youngest are idle workers with the same stack. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#include "announce.h"

#define THREADS 500

struct job {
	long id, priority;
};

static sem_t ready, jobs;

KEEP int next_job(void)
{
	sem_post(&ready);
	return sem_wait(&jobs) + 1;
}
KEEP void *worker_thread(void *arg)
{
	return next_job() ? arg : NULL;
}
KEEP int wait_for_tick(void)
{
	sem_post(&ready);
	return sleep(30) + 1;
}
KEEP void *clock_thread(void *arg)
{
	return wait_for_tick() ? arg : NULL;
}
KEEP long job_priority(struct job *job)
{
	return job->priority;
}
KEEP long submit_job(struct job *job)
{
	return job_priority(job) + 1;
}

int main(void)
{
	pthread_attr_t attr;
	pthread_t thread;
	sem_init(&ready, 0, 0);
	sem_init(&jobs, 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 * 1024);
	for (int i = 1; i <= THREADS; i++) {
		if (pthread_create(&thread, &attr, i < THREADS ? worker_thread : clock_thread,
				   NULL))
			return 77;
		sem_wait(&ready);
	}
	announce(gettid(), (void *)8, 0);
	return submit_job(NULL) + 1;
}
