// SPDX-License-Identifier: GPL-2.0-only
/* A reaper thread frees the first timer of a queue without unlinking it, and then waits or, given
 * an argument, exits. The main thread walks the queue and takes the allocator's link for the next
 * timer. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include "announce.h"

struct timer {
	struct timer *next;
	long id, deadline;
};
struct queue {
	struct timer *head;
	long now;
};

static struct queue queue;
static volatile pid_t reaper;
static sem_t reaped;

KEEP void add_timer(long id)
{
	struct timer *timer = malloc(sizeof(*timer));

	*timer = (struct timer){ queue.head, id, id * 100 };
	queue.head = timer;
}
KEEP int cancel_timer(struct timer *timer)
{
	free(timer);
	return 0;
}
KEEP void *reaper_thread(void *once)
{
	reaper = gettid();
	cancel_timer(queue.head);
	sem_post(&reaped);
	if (!once)
		pause();
	return NULL;
}
KEEP void log_line(char *line)
{
	free(line);
}
KEEP int count_due(struct queue *q)
{
	int due = 0;

	for (struct timer *timer = q->head; timer; timer = timer->next)
		due += timer->deadline <= q->now;
	return due;
}
KEEP int run_timers(struct queue *q)
{
	return count_due(q) + q->now;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (long id = 1; id <= 20; id++)
		add_timer(id);
	log_line(strdup("twenty timers are armed, and the reaper is starting"));
	sem_init(&reaped, 0, 0);
	pthread_create(&thread, NULL, reaper_thread, argv[1]);
	sem_wait(&reaped);
	if (argc > 1)
		pthread_join(thread, NULL);
	announce(gettid(), UNKNOWN, reaper);
	return run_timers(&queue) + 1;
}
