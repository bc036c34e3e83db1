// SPDX-License-Identifier: GPL-2.0-only
/* Generated code is written to a page that is never made executable.
 * Calling it faults on the very first instruction fetch. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

KEEP void *emit_stub(void)
{
	unsigned char *p = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
				0);
	p[0] = 0xc3; /* ret */
	return p;
}
KEEP int enter_stub(int (*stub)(void))
{
	return stub() + 1;
}
KEEP int run_compiled(void *stub)
{
	return enter_stub((int (*)(void))stub) + 1;
}

int main(void)
{
	void *stub = emit_stub();
	announce(gettid(), stub, 0);
	return run_compiled(stub) + 1;
}
