// SPDX-License-Identifier: GPL-2.0-only
/* A helper thread makes a settings page read-only and exits.
 * The main thread, which wrote to the page before, writes to it again. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

static long *settings;
static pid_t sealer;

KEEP int seal_settings(void)
{
	return mprotect(settings, PAGE, PROT_READ) + 1;
}
KEEP void *sealer_thread(void *arg)
{
	sealer = gettid();
	seal_settings();
	return arg;
}
KEEP int store_setting(int i, long v)
{
	settings[i] = v;
	return 0;
}
KEEP int reload_settings(void)
{
	return store_setting(5, 99) + 1;
}

int main(void)
{
	pthread_t t;
	settings = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	reload_settings();
	pthread_create(&t, NULL, sealer_thread, NULL);
	pthread_join(t, NULL);
	announce(gettid(), settings + 5, sealer);
	return reload_settings() + 1;
}
