// SPDX-License-Identifier: GPL-2.0-only
/* hangs MODE [N]: prints a line once its threads are where the mode wants them, and stays so. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define KEEP  __attribute__((noipa))
#define STACK (256 * 1024UL)

static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER, index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_hold_one;
static volatile long sum;

static void say_ready(void)
{
	puts("ready");
	fflush(stdout);
}

KEEP void *load(void *arg)
{
	pthread_setname_np(pthread_self(), "loader");
	pthread_mutex_lock(&index_lock);
	pthread_barrier_wait(&all_hold_one);
	pthread_mutex_lock(&disk);
	return arg;
}

KEEP void *save(void *arg)
{
	pthread_setname_np(pthread_self(), "saver");
	pthread_mutex_lock(&disk);
	pthread_barrier_wait(&all_hold_one);
	pthread_mutex_lock(&index_lock);
	return arg;
}

KEEP void *hold_and_sleep(void *arg)
{
	pthread_mutex_lock(&disk);
	pthread_barrier_wait(&all_hold_one);
	pause();
	return arg;
}

KEEP long step(long n)
{
	for (int i = 0; i < 100; i++)
		sum += n;
	return n;
}

KEEP void *compute(void *arg)
{
	while (sum >= 0)
		sum = step(1) + step(2);
	return arg;
}

KEEP void *watch_clock(void *arg)
{
	struct timespec now;

	while (!clock_gettime(CLOCK_MONOTONIC, &now))
		;
	return arg;
}

KEEP void *tick(void *arg)
{
	while (!usleep(50))
		;
	return arg;
}

/* Any signal, and any debugger, would end this wait. */
KEEP void *serve(void *arg)
{
	struct epoll_event event;

	epoll_wait((int)(long)arg, &event, 1, -1);
	_exit(1);
}

KEEP void *rest(void *arg)
{
	pause();
	return arg;
}

KEEP void *wait_for_child(void *arg)
{
	/* NOLINTBEGIN: it is vfork() that makes the parent's sleep uninterruptible */
	if (!vfork()) {
		prctl(PR_SET_PDEATHSIG, 9);
		pause();
	}
	/* NOLINTEND */
	return arg;
}

/* To map a file of slowfs, the kernel waits for the page that is being read, and keeps its lock. */
KEEP void *map_and_read(void *delay)
{
	int fd = open("slow", O_RDONLY);

	pthread_barrier_wait(&all_hold_one);
	usleep((useconds_t)(long)delay);
	sum = *(unsigned char *)mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	return delay;
}

KEEP void *hold_key(void *arg)
{
	char key[64], token[64];
	char *volatile on_heap = strdup(getenv("TOKEN"));

	snprintf(key, sizeof(key), "made-up-%s", "KEY-1234");
	snprintf(token, sizeof(token), "%s", on_heap);
	__asm__ volatile("" : : "r"(key), "r"(token) : "memory");
	pause();
	free(on_heap);
	return arg;
}

static pthread_t start(void *(*run)(void *), void *arg, int advice)
{
	void *stack = mmap(NULL, STACK, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	madvise(stack, STACK, advice);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, STACK);
	if (pthread_create(&thread, &attributes, run, arg))
		exit(2);
	return thread;
}

/* Neighbours that allow different things stay apart. */
static void map_pages(int nr)
{
	for (int i = 0; i < nr; i++) {
		if (mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			 0) == MAP_FAILED)
			exit(2);
	}
}

int main(int argc, char **argv)
{
	long queue = epoll_create(1), nr = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	const char *mode = argv[1];
	pthread_t last;

	pthread_barrier_init(&all_hold_one, NULL, 2);
	map_pages(strcmp(mode, "many_mappings") ? 0 : 2000);
	for (long i = 0; i < nr; i++)
		start(strcmp(mode, "paused") ? serve : rest, (void *)queue, MADV_NORMAL);
	if (!strcmp(mode, "deadlock") || !strcmp(mode, "slow_holder")) {
		start(!strcmp(mode, "deadlock") ? save : hold_and_sleep, NULL, MADV_NORMAL);
		last = start(load, NULL, MADV_NORMAL);
	} else if (!strcmp(mode, "busy")) {
		start(watch_clock, NULL, MADV_NORMAL);
		start(tick, NULL, MADV_NORMAL);
		last = start(compute, NULL, MADV_NORMAL);
	} else if (!strcmp(mode, "uninterruptible")) {
		last = start(wait_for_child, NULL, MADV_NORMAL);
	} else if (!strcmp(mode, "stuck_with_lock")) {
		say_ready();
		start(map_and_read, NULL, MADV_NORMAL);
		last = start(map_and_read, (void *)500000L, MADV_NORMAL);
	} else if (strstr(mode, "key")) {
		prctl(PR_SET_DUMPABLE, strcmp(mode, "undumpable_key") != 0);
		last = start(hold_key, NULL,
			     strcmp(mode, "dontdump_key") ? MADV_NORMAL : MADV_DONTDUMP);
	} else {
		last = start(strcmp(mode, "paused") ? serve : rest, (void *)queue, MADV_NORMAL);
	}
	say_ready();
	if (!strcmp(mode, "first_has_ended"))
		pthread_exit(NULL);
	return pthread_join(last, NULL) + 1;
}
