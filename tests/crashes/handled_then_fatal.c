// SPDX-License-Identifier: GPL-2.0-only
/* A write barrier takes 1000 harmless faults, then a real NULL read reaches the same handler.
 * The handler restores the default action and returns, so the read repeats and kills. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

static char *heap;

KEEP void on_barrier_fault(int sig, siginfo_t *info, void *context)
{
	(void)context;
	if (info->si_addr == heap)
		mprotect(heap, PAGE, PROT_READ | PROT_WRITE);
	else
		signal(sig, SIG_DFL);
}
KEEP int mutate_object(char *p)
{
	*p = 1;
	return 0;
}
KEEP long native_length(long *s)
{
	return s[4];
}
KEEP long call_native(long *s)
{
	return native_length(s) + 1;
}

int main(void)
{
	struct sigaction sa = { .sa_sigaction = on_barrier_fault, .sa_flags = SA_SIGINFO };
	sigaction(SIGSEGV, &sa, NULL);
	heap = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < 1000; i++) {
		mprotect(heap, PAGE, PROT_READ);
		mutate_object(heap);
	}
	announce(gettid(), (void *)0x20, 0);
	return call_native(NULL) + 1;
}
