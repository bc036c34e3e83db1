// SPDX-License-Identifier: GPL-2.0-only
/* A runtime takes SIGILL on purpose and handles it on an alternate stack of 16 KiB.
 * What the handler calls needs more than that, and runs into the guard. The trap itself is routine.
 */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

static sigjmp_buf resume;
static int guest_depth;

KEEP int walk_frames(int left)
{
	volatile char scratch[2000];
	scratch[0] = left;
	return left ? walk_frames(left - 1) + scratch[0] : 0;
}
KEEP void on_guest_trap(int sig)
{
	walk_frames(guest_depth);
	siglongjmp(resume, sig);
}
/* ud2 and then padding on x86-64, and udf on arm64. */
KEEP void guest_code(void)
{
	__asm__ volatile(".long 0x0b0f");
}
KEEP int run_guest(int depth)
{
	guest_depth = depth;
	if (sigsetjmp(resume, 1))
		return 1;
	guest_code();
	return 0;
}

int main(void)
{
	char *area = mmap(NULL, PAGE + 16384, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	stack_t stack = { .ss_sp = area + PAGE, .ss_size = 16384 };
	struct sigaction sa = { .sa_handler = on_guest_trap, .sa_flags = SA_ONSTACK };
	mprotect(stack.ss_sp, stack.ss_size, PROT_READ | PROT_WRITE);
	if (sigaltstack(&stack, NULL))
		return 77;
	sigaction(SIGILL, &sa, NULL);
	run_guest(0);
	announce(gettid(), UNKNOWN, 0);
	return run_guest(12) + 1;
}
