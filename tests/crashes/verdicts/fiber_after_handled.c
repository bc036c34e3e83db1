// SPDX-License-Identifier: GPL-2.0-only
/* A write barrier takes one SIGSEGV, and its handler returns. Later a fiber, whose stack is on the
 * heap, reads through NULL. Only that is the crash. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include "announce.h"

#define STACK 65536

struct task {
	long id, deadline;
};

static ucontext_t scheduler, fiber;
static char *old_space;

KEEP void on_barrier(int sig)
{
	mprotect(old_space, PAGE, PROT_READ | PROT_WRITE);
	signal(sig, SIG_DFL);
}
KEEP void store_field(char *object)
{
	*object = 1;
}
KEEP long task_deadline(struct task *task)
{
	return task->deadline;
}
KEEP void fiber_main(void)
{
	exit(task_deadline(NULL) > 0);
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_barrier };
	old_space = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &sa, NULL);
	store_field(old_space);
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = malloc(STACK), .ss_size = STACK };
	makecontext(&fiber, fiber_main, 0);
	announce(gettid(), (void *)8, 0);
	return swapcontext(&scheduler, &fiber);
}
