/* A routine uses AVX-512 and then XOP without asking whether the CPU has them.
 * No CPU has both, so one of the two instructions is illegal. */
#define _GNU_SOURCE
#include <stdio.h>
#include <unistd.h>

#define KEEP	__attribute__((noinline, noipa))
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

KEEP int hash_block_wide(void)
{
	__asm__ volatile("vpxord %%zmm0, %%zmm0, %%zmm0\n\tvprotd $7, %%xmm0, %%xmm0" : : : "xmm0");
	return 0;
}
KEEP int hash_stream(void)
{
	return hash_block_wide() + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return hash_stream() + 1;
}
