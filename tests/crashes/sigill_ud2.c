/* A state machine reaches a case that was thought impossible.
 * The compiler's trap instruction, ud2, is executed on purpose. */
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

KEEP int next_state(int state)
{
	if (state > 2)
		__builtin_trap();
	return state + 1;
}
KEEP int step_machine(int state)
{
	return next_state(state) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return step_machine(9) + 1;
}
