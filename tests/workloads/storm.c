// SPDX-License-Identifier: GPL-2.0-only
/*
 * storm N AT_ONCE: forks N children, of which child i dies writing to 0x1000 + i. Prints how many
 * died of SIGSEGV.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int n = atoi(argv[1]), par = atoi(argv[2]), started = 0, live = 0, segv = 0, st;
	alarm(90);
	while (started < n || live) {
		if (started < n && live < par) {
			pid_t p = fork();
			if (p < 0)
				return 1;
			if (!p) {
				*(volatile char *)(0x1000L + started) = 1;
				_exit(0);
			}
			started++, live++;
		} else {
			if (wait(&st) < 0)
				return 1;
			live--;
			segv += WIFSIGNALED(st) && WTERMSIG(st) == SIGSEGV;
		}
	}
	printf("{\"segv\":%d}\n", segv);
}
