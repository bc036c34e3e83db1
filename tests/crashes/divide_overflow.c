/* The most negative long is divided by minus one.
 * The divisor is not zero, but the quotient does not fit. */
#define _GNU_SOURCE
#include <limits.h>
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

KEEP long eval_quotient(long a, long b)
{
	return a / b;
}
KEEP long eval_expression(void)
{
	return eval_quotient(LONG_MIN, -1) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return eval_expression() + 1;
}
