// SPDX-License-Identifier: GPL-2.0-only
/* whole_process NAME [N]: processes whose other threads, surroundings or last words matter. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;
static const char *argument;
static volatile int calls;
volatile long generation = 1111;
const char banner[] = "a constant";

static KEEP void crash(void)
{
	generation = 2222;
	calls = *(volatile int *)(long)(calls & 0);
}

static KEEP void *idle(void *arg)
{
	pthread_barrier_wait(&ready);
	pause();
	return arg;
}

static KEEP void *odd_one_out(void *arg)
{
	prctl(PR_SET_NAME, "odd");
	pthread_barrier_wait(&ready);
	sleep(1000);
	return arg;
}

/* The last of them runs @last. */
static void start_threads(int nr, void *(*rest)(void *), void *(*last)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	pthread_barrier_init(&ready, NULL, nr + 1);
	for (int i = 1; i <= nr; i++) {
		if (pthread_create(&thread, &small, i < nr ? rest : last, NULL))
			exit(1);
	}
	pthread_barrier_wait(&ready);
}

static void await_file(const char *name)
{
	while (access(name, F_OK))
		usleep(10000);
}

static int count_sleepers(void)
{
	FILE *count = popen("cat /proc/$PPID/task/*/stat | grep -c ') S '", "r"); /* NOLINT */
	int nr = 0;

	if (fscanf(count, "%d", &nr) != 1) /* NOLINT */
		exit(1);
	pclose(count);
	return nr;
}

/* While it asks, this thread sleeps too. */
static void start_sleepers(int nr, void *(*rest)(void *), void *(*last)(void *))
{
	start_threads(nr, rest, last);
	while (count_sleepers() <= nr)
		usleep(10000);
}

static void crowd(void)
{
	start_sleepers(atoi(argument), idle, odd_one_out);
	crash();
}

static void clean_exit(void)
{
	start_threads(8, idle, idle);
}

static void when_told(void)
{
	start_threads(2, idle, odd_one_out);
	close(creat("started", 0600));
	await_file("go");
	crash();
}

static KEEP void *take_both(pthread_mutex_t *one, pthread_mutex_t *other)
{
	pthread_mutex_lock(one);
	pthread_barrier_wait(&ready);
	pthread_mutex_lock(other);
	return NULL;
}

#define TAKER(name, one, other)           \
	static KEEP void *name(void *arg) \
	{                                 \
		take_both(&one, &other);  \
		return arg;               \
	}
TAKER(loader, first, second)
TAKER(saver, second, first)
TAKER(flusher, second, first)

static void hang(void)
{
	pid_t victim = getpid();

	start_sleepers(2, loader, strcmp(argument, "saver") ? flusher : saver);
	if (!fork()) {
		kill(victim, SIGABRT);
		_exit(0);
	}
	pause();
}

static KEEP int descend(int depth) /* NOLINT */
{
	volatile char frame[1024] = {};

	if (!depth)
		abort();
	return descend(depth - 1) + frame[0];
}

static void deep(void)
{
	calls = descend(100);
}

static void speak(void)
{
	for (int line = 0; line < atoi(argument); line++)
		fprintf(stderr, "line %d of what it had to say\n", line);
	abort();
}

/* The reader takes several pages at once, of which the pipe may keep some and free the last. */
static void drained(void)
{
	static char taken[1 << 16];
	int ends[2];

	if (pipe(ends) || dup2(ends[1], STDERR_FILENO) < 0)
		return;
	for (int line = 0; line < atoi(argument); line++)
		fprintf(stderr, "line %d of what it had to say\n", line);
	fputs("the end\n", stderr);
	if (read(ends[0], taken, sizeof(taken)) > 0)
		abort();
}

static KEEP void hoard(void)
{
	start_threads(1, idle, odd_one_out);
	for (char *volatile block; (block = malloc(1 << 20));) /* NOLINT */
		memset(block, 1, 1 << 20);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "alone", crash }, { "crowd", crowd },	      { "clean_exit", clean_exit },
		      { "hang", hang },	  { "deep", deep },	      { "speak", speak },
		      { "hoard", hoard }, { "when_told", when_told }, { "drained", drained } };

	argument = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
