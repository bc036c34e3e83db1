// SPDX-License-Identifier: GPL-2.0-only
/* One thread unmaps a large cache while another spins on a flag inside it.
 * The reader usually dies before munmap has returned. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define SIZE (32 << 20)
static volatile char *cache;
static volatile pid_t remover;
static volatile int spinning;

KEEP int drop_cache(void)
{
	return munmap((char *)cache, SIZE) + 1;
}
KEEP void *remover_thread(void *arg)
{
	remover = gettid();
	while (!spinning)
		usleep(1000);
	drop_cache();
	pause();
	return arg;
}
KEEP int poll_flag(void)
{
	return cache[SIZE / 2];
}
KEEP int wait_for_flag(void)
{
	for (spinning = 1; poll_flag();)
		;
	return 1;
}

int main(void)
{
	pthread_t t;
	cache = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (long i = 0; i < SIZE; i += PAGE)
		cache[i] = 1;
	pthread_create(&t, NULL, remover_thread, NULL);
	while (!remover)
		usleep(1000);
	announce(gettid(), (char *)cache + SIZE / 2, remover);
	return wait_for_flag() + 1;
}
