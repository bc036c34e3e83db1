// SPDX-License-Identifier: GPL-2.0-only
/* A library for the FFIs of Ruby, PHP and Java, and for JNI. It needs no runtime's headers. */
#include <pthread.h>
#include <stdlib.h>

/* Places in JNI's table of functions. */
#define GET_STATIC_METHOD_ID   113
#define CALL_STATIC_INT_METHOD 129

static int only = 7;
static int *volatile table[] = { NULL, &only };

/* Crashes for 0. */
int read_field(int nr)
{
	return *table[nr != 0];
}

int call_back(int (*callback)(int))
{
	return callback(0) + 1;
}

static void *run_thread(void *nr)
{
	return table[read_field(*(int *)nr) != 0];
}

int read_in_thread(int nr)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, run_thread, &nr) ?: pthread_join(thread, NULL);
}

int Java_Cases_readField(void *env, void *class, int nr)
{
	return *table[nr != 0] + 1;
}

int Java_Cases_readInThread(void *env, void *class, int nr)
{
	return read_in_thread(nr);
}

int Java_Cases_callBack(void ***env, void *class)
{
	void *(*find)(void *, void *, const char *, const char *) = (*env)[GET_STATIC_METHOD_ID];
	int (*call)(void *, void *, void *, ...) = (*env)[CALL_STATIC_INT_METHOD];

	return call(env, class, find(env, class, "onItem", "(I)I"), 0) + 1;
}
