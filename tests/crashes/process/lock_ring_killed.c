// SPDX-License-Identifier: GPL-2.0-only
/* Three threads, main among them, each hold one mutex and wait for the next one's.
 * A watchdog process misses its heartbeat and sends SIGABRT. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#include "announce.h"

static pthread_mutex_t routes = PTHREAD_MUTEX_INITIALIZER, peers = PTHREAD_MUTEX_INITIALIZER,
		       timers = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t started;
static int heartbeat[2];

KEEP int update_routes(void)
{
	pthread_mutex_lock(&routes);
	pthread_barrier_wait(&started);
	(void)!write(heartbeat[1], "", 1);
	return pthread_mutex_lock(&peers) + 1;
}
KEEP int add_peer(void)
{
	pthread_mutex_lock(&peers);
	pthread_barrier_wait(&started);
	return pthread_mutex_lock(&timers) + 1;
}
KEEP int expire_timers(void)
{
	pthread_mutex_lock(&timers);
	pthread_barrier_wait(&started);
	return pthread_mutex_lock(&routes) + 1;
}
KEEP void *peer_thread(void *arg)
{
	return add_peer() ? arg : NULL;
}
KEEP void *timer_thread(void *arg)
{
	return expire_timers() ? arg : NULL;
}
KEEP int watch_heartbeat(pid_t server)
{
	char beat;
	close(heartbeat[1]);
	if (read(heartbeat[0], &beat, 1) != 1)
		return 1;
	usleep(300000);
	return kill(server, SIGABRT) != 0;
}

int main(void)
{
	pthread_t peer, timer;
	if (pipe(heartbeat))
		return 77;
	pid_t watchdog = fork();
	if (!watchdog)
		_exit(watch_heartbeat(getppid()));
	announce(gettid(), UNKNOWN, watchdog);
	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&peer, NULL, peer_thread, NULL);
	pthread_create(&timer, NULL, timer_thread, NULL);
	return update_routes() + 1;
}
