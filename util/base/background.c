// SPDX-License-Identifier: GPL-2.0-only
#include "base/background.h"
#include <signal.h>

int background__start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(thread, NULL, run, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		pthread_setname_np(*thread, name);
	return -error;
}

bool background__wait(pthread_cond_t *changed, pthread_mutex_t *lock, u64 deadline)
{
	struct timespec until = { .tv_sec = (time_t)(deadline / NSEC_PER_SEC),
				  .tv_nsec = (long)(deadline % NSEC_PER_SEC) };

	return !pthread_cond_clockwait(changed, lock, CLOCK_MONOTONIC, &until);
}
