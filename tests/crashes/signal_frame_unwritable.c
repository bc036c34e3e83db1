// SPDX-License-Identifier: GPL-2.0-only
/* The alternate signal stack is unmapped while it is still registered.
 * The kernel cannot write the frame for SIGUSR1 and sends SIGSEGV instead. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define SIZE (64 << 10)

KEEP void on_wakeup(int sig)
{
	(void)sig;
}
KEEP int free_signal_stack(void *p)
{
	return munmap(p, SIZE) + 1;
}
KEEP int request_wakeup(void)
{
	return raise(SIGUSR1) + 1;
}
KEEP int finish_shutdown(void)
{
	return request_wakeup() + 1;
}

int main(void)
{
	stack_t ss = { .ss_size = SIZE };
	struct sigaction sa = { .sa_handler = on_wakeup, .sa_flags = SA_ONSTACK };
	ss.ss_sp = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaltstack(&ss, NULL);
	sigaction(SIGUSR1, &sa, NULL);
	free_signal_stack(ss.ss_sp);
	announce(gettid(), UNKNOWN, gettid());
	return finish_shutdown() + 1;
}
