// Forks N children, PAR at a time; child i writes to address 0x1000+i and dies.
// Usage: storm N PAR. Prints how many died of SIGSEGV and the elapsed time.
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int n = atoi(argv[1]), par = atoi(argv[2]), started = 0, live = 0, segv = 0, st;
	struct timespec a, b;
	alarm(90);
	clock_gettime(CLOCK_MONOTONIC, &a);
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
	clock_gettime(CLOCK_MONOTONIC, &b);
	printf("{\"segv\":%d,\"secs\":%.3f}\n", segv,
	       b.tv_sec - a.tv_sec + (b.tv_nsec - a.tv_nsec) / 1e9);
}
