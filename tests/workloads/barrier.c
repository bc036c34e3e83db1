// Takes N handled SIGSEGVs on a write-protected page, then dies writing to 0x1234.
// Usage: barrier N [same]. With "same", the fatal write hits the protected page instead.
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

static char *page;
static volatile long handled;
static void fix(int sig, siginfo_t *si, void *uc)
{
	if (si->si_addr != page) {
		signal(sig, SIG_DFL);
		return;
	}
	handled++;
	mprotect(page, 4096, PROT_READ | PROT_WRITE);
}
int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	long n = atol(argv[1]);
	struct sigaction sa = { .sa_sigaction = fix, .sa_flags = SA_SIGINFO };
	struct timespec a, b;
	alarm(60);
	page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &sa, 0);
	clock_gettime(CLOCK_MONOTONIC, &a);
	for (long i = 0; i < n; i++) {
		mprotect(page, 4096, PROT_READ);
		*(volatile char *)page = 1;
	}
	clock_gettime(CLOCK_MONOTONIC, &b);
	printf("{\"handled\":%ld,\"secs\":%.3f}\n", handled,
	       b.tv_sec - a.tv_sec + (b.tv_nsec - a.tv_nsec) / 1e9);
	fflush(stdout);
	if (argc > 2) {
		signal(SIGSEGV, SIG_DFL);
		mprotect(page, 4096, PROT_READ);
		*(volatile char *)page = 1;
	}
	*(volatile char *)0x1234 = 1;
}
