/* A constant string is handed to a function that edits its argument in place.
 * The store goes to the program's read-only data. */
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

const char default_route[] = "north:south";

KEEP int cut_at_colon(char *s)
{
	s[5] = 0;
	return 5;
}
KEEP int parse_route(const char *s)
{
	return cut_at_colon((char *)s) + 1;
}

int main(void)
{
	announce(gettid(), default_route + 5, 0);
	return parse_route(default_route) + 1;
}
