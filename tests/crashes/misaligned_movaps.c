/* Four floats are loaded with an instruction that needs 16-byte alignment.
 * The address is mapped and readable, but 4 bytes off. */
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

_Alignas(16) float samples[16];

KEEP int load_four_samples(const float *p)
{
	__asm__ volatile("movaps (%0), %%xmm0" : : "r"(p) : "xmm0", "memory");
	return 0;
}
KEEP int mix_channel(const float *p)
{
	return load_four_samples(p) + 1;
}

int main(void)
{
	announce(gettid(), samples + 1, 0);
	return mix_channel(samples + 1) + 1;
}
