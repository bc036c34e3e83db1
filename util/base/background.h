/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads for work that may block, so that the thread which asks for it never does. */
#ifndef SEGVMON_BASE_BACKGROUND_H
#define SEGVMON_BASE_BACKGROUND_H

#include <pthread.h>
#include "base/types.h"

/* Starts a thread that takes no signals. Returns 0 or a negative errno. */
int background__start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg);
/* Waits on @changed until the monotonic time @deadline. Returns false once that has passed. */
bool background__wait(pthread_cond_t *changed, pthread_mutex_t *lock, u64 deadline);

static inline void unlock_at(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds @mutex until the end of the scope. */
#define LOCK_SCOPE(mutex)      \
	pthread_mutex_t *held_ \
		__attribute__((cleanup(unlock_at), unused)) = (pthread_mutex_lock(mutex), (mutex))

#endif
