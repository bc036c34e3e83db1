/* A heap pointer passes through an int and loses its upper 32 bits.
 * The shortened pointer is then read. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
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

KEEP int make_handle(void *p)
{
	return (int)(intptr_t)p;
}
KEEP long widget_width(long *w)
{
	return *w;
}
KEEP long draw_widget(int handle)
{
	return widget_width((long *)(intptr_t)handle) + 1;
}

int main(void)
{
	int handle = make_handle(calloc(1, 64));
	announce(gettid(), (void *)(intptr_t)handle, 0);
	return draw_widget(handle) + 1;
}
