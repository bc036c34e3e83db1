// SPDX-License-Identifier: GPL-2.0-only
/* A coroutine recurses too deeply for its 128 KiB stack. The stack came from a pool of used memory,
 * and its lowest page was made a guard. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include "announce.h"

#define STACK (128 * 1024)
static ucontext_t scheduler, fiber;

KEEP int depth_of(int n)
{
	volatile char pad[48];
	pad[0] = n;
	return n ? depth_of(n - 1) + pad[0] : 0;
}
KEEP void fiber_main(void)
{
	_exit(depth_of(5000));
}
KEEP char *take_stack(void)
{
	char *pool = mmap(NULL, 4 * STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0);
	memset(pool + STACK, 0, STACK);
	mprotect(pool + STACK, PAGE, PROT_NONE);
	return pool + STACK;
}

int main(void)
{
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = take_stack(), .ss_size = STACK };
	makecontext(&fiber, fiber_main, 0);
	announce(gettid(), UNKNOWN, 0);
	return swapcontext(&scheduler, &fiber);
}
