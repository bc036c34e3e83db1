// SPDX-License-Identifier: GPL-2.0-only
/* The main thread reads through NULL, and the crash handler calls _exit(70).
 * No signal is fatal, but two other threads die with the process. */
#define _GNU_SOURCE
#include <pthread.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>
#include "announce.h"

struct client {
	long fd, user;
};

static sem_t ready;

KEEP void on_fatal_signal(int sig)
{
	(void)sig;
	_exit(70);
}
KEEP int wait_for_clients(void)
{
	sem_post(&ready);
	return poll(NULL, 0, -1) + 1;
}
KEEP int wait_for_interval(void)
{
	sem_post(&ready);
	return sleep(30) + 1;
}
KEEP void *listener_thread(void *arg)
{
	return wait_for_clients() ? arg : NULL;
}
KEEP void *metrics_thread(void *arg)
{
	return wait_for_interval() ? arg : NULL;
}
KEEP long client_user(struct client *client)
{
	return client->user;
}
KEEP long greet_client(struct client *client)
{
	return client_user(client) + 1;
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_fatal_signal };
	pthread_t listener, metrics;
	sigaction(SIGSEGV, &sa, NULL);
	sem_init(&ready, 0, 0);
	pthread_create(&listener, NULL, listener_thread, NULL);
	pthread_create(&metrics, NULL, metrics_thread, NULL);
	sem_wait(&ready);
	sem_wait(&ready);
	announce(gettid(), (void *)8, 0);
	return greet_client(NULL) + 1;
}
