// SPDX-License-Identifier: GPL-2.0-only
/*
 * stops CASE...: for each case, and all at once, starts a child of that name and stops it.
 * A case is STATE-STANCE-SIGNALS, such as "spin-block-both".
 *
 *   state    lock: a deadlock; crowd: the same, after 1,000 other threads; held: a mutex whose
 *            holder sleeps; spin; idle; init: the same, as the first of a pid namespace;
 *            join: joins a thread that waits for its mutex;
 *            parent: waits for a child that spins, and passes SIGTERM on to it
 *   stance   to SIGTERM: die, deaf, block, obey, again (it raises it) or note (it goes on)
 *   signals  term; kill; both, with time between them; or rush, with none
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP	 __attribute__((noipa))
#define GRACE_US 400000

static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER, catalog = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;
static volatile int is_spinning;
static pid_t worker;

KEEP void *load(void *arg)
{
	pthread_mutex_lock(&catalog);
	pthread_barrier_wait(&both_hold_one);
	pthread_mutex_lock(&disk);
	return arg;
}

KEEP void *save(void *forever)
{
	pthread_mutex_lock(&disk);
	pthread_barrier_wait(&both_hold_one);
	while (forever)
		pause();
	pthread_mutex_lock(&catalog);
	return forever;
}

KEEP void *flush(void *arg)
{
	pthread_mutex_lock(&disk);
	return arg;
}

KEEP void *rest(void *arg)
{
	for (;;)
		pause();
	return arg;
}

KEEP void *spin(void *arg)
{
	for (;;)
		is_spinning = 1;
	return arg;
}

static pthread_t start(void *(*body)(void *), void *arg)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 * 1024UL);
	pthread_create(&thread, &small, body, arg);
	return thread;
}

static void on_term(int signo)
{
	if (worker)
		kill(worker, signo);
}

static void raise_again(int signo)
{
	signal(signo, SIG_DFL);
	raise(signo);
}

static void take_stance(const char *name)
{
	sigset_t term;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	if (strstr(name, "-block-"))
		sigprocmask(SIG_BLOCK, &term, NULL);
	if (strstr(name, "-deaf-"))
		signal(SIGTERM, SIG_IGN);
	if (strstr(name, "-note-"))
		signal(SIGTERM, on_term);
	if (strstr(name, "-obey-"))
		signal(SIGTERM, _exit);
	if (strstr(name, "-again-"))
		signal(SIGTERM, raise_again);
}

/* How many threads of @pid are not asleep. */
static int count_awake(pid_t pid)
{
	char path[300], state;
	struct dirent *task;
	int nr = 0;
	DIR *tasks;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	for (tasks = opendir(path); tasks && (task = readdir(tasks));) {
		FILE *stat;

		snprintf(path, sizeof(path), "/proc/%d/task/%s/stat", pid, task->d_name);
		stat = *task->d_name == '.' ? NULL : fopen(path, "r");
		nr += stat && fscanf(stat, "%*s %*s %c", &state) == 1 && state != 'S';
		if (stat)
			fclose(stat);
	}
	if (tasks)
		closedir(tasks);
	return nr;
}

KEEP void be_victim(const char *name, int ready)
{
	pthread_t last;

	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	take_stance(name);
	pthread_barrier_init(&both_hold_one, NULL, 2);
	if (!strncmp(name, "parent", 6) && (worker = fork())) {
		close(ready);
		while (wait(NULL) < 0)
			continue;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < 1000 && !strncmp(name, "crowd", 5); i++)
		start(rest, NULL);
	if (*name == 'j') {
		pthread_mutex_lock(&disk);
		last = start(flush, NULL);
	} else if (strchr("lch", *name)) {
		start(save, *name == 'h' ? &last : NULL);
		last = start(load, NULL);
		while (*(volatile int *)&disk != 2 ||
		       (*name != 'h' && *(volatile int *)&catalog != 2))
			usleep(1000);
	} else {
		last = start(*name == 'i' ? rest : spin, NULL);
		while (*name != 'i' && !is_spinning)
			usleep(1000);
	}
	close(ready);
	pthread_join(last, NULL);
}

static void stop(const char *name)
{
	const char *signals = strrchr(name, '-') + 1;
	int ready[2];
	pid_t victim;
	char byte;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (!strncmp(name, "init", 4) && unshare(CLONE_NEWPID))
		exit(1);
	if (pipe(ready))
		exit(1);
	victim = fork();
	if (!victim)
		be_victim(name, ready[1]);
	close(ready[1]);
	while (read(ready[0], &byte, 1) || count_awake(victim) > (*name == 's'))
		usleep(1000);
	if (strcmp(signals, "kill") != 0)
		kill(victim, SIGTERM);
	while (strstr(name, "-again-") && count_awake(victim))
		usleep(1000);
	if (!strcmp(signals, "both"))
		usleep(GRACE_US);
	/* One that obeys may not have had a CPU yet. */
	if (strcmp(signals, "term") != 0 && !strstr(name, "-obey-"))
		kill(victim, SIGKILL);
	while (wait(NULL) > 0)
		continue;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!fork()) {
			stop(argv[i]);
			return 0;
		}
	}
	while (wait(NULL) > 0)
		continue;
	return 0;
}
