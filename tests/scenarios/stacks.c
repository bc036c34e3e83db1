// SPDX-License-Identifier: GPL-2.0-only
/* Stacks that run out, and return addresses that are overwritten. */
#include <alloca.h>
#include <ucontext.h>
#include "scenario.h"

static KEEP long descend(long depth)
{
	char frame[200];

	poke(frame);
	return hide(frame) ? descend(depth + 1) + peek(frame) : 0;
}

static KEEP long descend_printing(long depth)
{
	char frame[32];

	snprintf(frame, sizeof(frame), "%f", (double)depth);
	return hide(frame) ? descend_printing(depth + 1) + peek(frame) : 0;
}

static void *run_descend(void *arg)
{
	return (char *)arg + descend(0);
}

static KEEP void *use_big_frame(void *arg)
{
	char frame[12 << 20];

	poke(frame);
	return (char *)arg + peek(frame);
}

SCENARIO(overflow_in_thread, "stack_overflow", "-")
{
	in_thread(run_descend, NULL);
}

SCENARIO(overflow_in_libc, "stack_overflow", "-")
{
	descend_printing(0);
}

SCENARIO(big_frame, "stack_overflow", "-")
{
	hide(use_big_frame(NULL));
}

static KEEP long descend_to_big_frame(long depth)
{
	char frame[16];

	poke(frame);
	return (depth ? descend_to_big_frame(depth - 1) : (long)use_big_frame(NULL)) + peek(frame);
}

SCENARIO(big_frame_below_recursion, "stack_overflow", "-")
{
	hide(descend_to_big_frame((long)hide(9)));
}

SCENARIO(big_frame_in_thread, "stack_overflow", "-")
{
	in_thread(use_big_frame, NULL);
}

static void leave(int signo)
{
	_exit(signo);
}

SCENARIO(overflow_caught_on_altstack, "stack_overflow", "-")
{
	use_altstack();
	catch_signal(SIGSEGV, leave, SA_ONSTACK);
	descend(0);
}

SCENARIO(overflow_with_no_room_to_catch, "stack_overflow", "-")
{
	catch_signal(SIGSEGV, leave, 0);
	descend(0);
}

static void run_coroutine(char *stack, void (*body)(void))
{
	static ucontext_t caller, coroutine;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = 16 * PAGE };
	makecontext(&coroutine, body, 0);
	swapcontext(&caller, &coroutine);
}

static void descend_from_top(void)
{
	descend(0);
}

SCENARIO(overflow_in_coroutine, "stack_overflow", "-")
{
	char *stack = map_pages(17, PROT_READ | PROT_WRITE);

	mprotect(stack, PAGE, PROT_NONE);
	run_coroutine(stack + PAGE, descend_from_top);
}

static char *own_stack;

static void free_own_stack(void)
{
	munmap(own_stack, 16 * PAGE);
	hide(NULL);
}

SCENARIO(coroutine_frees_its_stack, "use_after_unmap", "munmap")
{
	own_stack = map_pages(16, PROT_READ | PROT_WRITE);
	run_coroutine(own_stack, free_own_stack);
}

static void read_wild(void)
{
	peek((void *)0x600000000000);
}

SCENARIO(wild_read_in_coroutine, "wild_pointer", "-")
{
	run_coroutine(malloc(16 * PAGE), read_wild);
}

static KEEP void return_to(long address)
{
	*(volatile long *)hide((long *)__builtin_frame_address(0) + 1) = address;
}

SCENARIO(return_to_zero, "smashed_return", "-")
{
	return_to(0);
	hide(NULL);
}

SCENARIO(return_to_nowhere, "smashed_return", "-")
{
	return_to(0x414141414141);
	hide(NULL);
}

SCENARIO(return_into_data, "smashed_return", "-")
{
	return_to((long)&arguments);
	hide(NULL);
}
