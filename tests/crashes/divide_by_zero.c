/* An average is taken over an empty batch.
 * The integer division has a divisor of zero. */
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

KEEP int mean_latency(int total, int count)
{
	return total / count;
}
KEEP int summarize_batch(int count)
{
	return mean_latency(1200, count) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return summarize_batch(0) + 1;
}
