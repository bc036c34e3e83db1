// SPDX-License-Identifier: GPL-2.0-only
/* A write barrier takes one SIGSEGV, and its handler returns. Later a fiber, whose stack is on the
 * heap, exits with status 0. Nothing is wrong. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include "announce.h"

#define STACK 65536

static ucontext_t scheduler, fiber;
static char *old_space;

KEEP void on_barrier(int sig)
{
	(void)sig;
	mprotect(old_space, PAGE, PROT_READ | PROT_WRITE);
}
KEEP void store_field(char *object)
{
	*object = 1;
}
KEEP void fiber_main(void)
{
	exit(0);
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_barrier, .sa_flags = SA_NODEFER };
	old_space = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &sa, NULL);
	store_field(old_space);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = malloc(STACK), .ss_size = STACK };
	makecontext(&fiber, fiber_main, 0);
	return swapcontext(&scheduler, &fiber) + 1;
}
