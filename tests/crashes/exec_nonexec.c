/* Generated code is written to a page that is never made executable.
 * Calling it faults on the very first instruction fetch. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP	__attribute__((noinline, noipa))
#define PAGE	((long)getpagesize())
#define UNKNOWN ((void *)1)

static void announce(pid_t tid, const void *addr, pid_t culprit)
{
	char s[160];
	int n = sprintf(s, "{\"pid\":%d,\"tid\":%d", getpid(), tid);
	if (addr != UNKNOWN)
		n += sprintf(s + n, ",\"addr\":\"0x%lx\"", (unsigned long)addr);
	if (culprit)
		n += sprintf(s + n, ",\"culprit_tid\":%d", culprit);
	n += sprintf(s + n, "}\n");
	(void)!write(1, s, n);
}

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
