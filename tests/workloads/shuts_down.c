// SPDX-License-Identifier: GPL-2.0-only
/*
 * shuts_down save|crash: lists each signal that it gets in the file "signals". After SIGINT or
 * SIGTERM it shuts down, which takes until the file "done" exists.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int *volatile gone;

__attribute__((noinline)) static int tear_down(void)
{
	return *gone + 1;
}

int main(int argc, char **argv)
{
	static const int heeded[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };
	int list = open("signals", O_WRONLY | O_CREAT | O_APPEND, 0644), stopping = 0;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < sizeof(heeded) / sizeof(*heeded); i++)
		sigaddset(&set, heeded[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	dprintf(open("pid.new", O_WRONLY | O_CREAT, 0644), "%d\n", getpid());
	rename("pid.new", "pid");
	while (!stopping || access("done", F_OK)) {
		int signo = sigtimedwait(&set, NULL, &(struct timespec){ .tv_nsec = 10000000 });

		if (signo > 0)
			dprintf(list, "%d\n", signo);
		stopping |= signo == SIGINT || signo == SIGTERM;
	}
	if (argc > 1 && !strcmp(argv[1], "crash"))
		return tear_down();
	return creat("saved", 0644) < 0;
}
