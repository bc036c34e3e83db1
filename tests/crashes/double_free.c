/* An error path frees a buffer and the common cleanup frees it again.
 * The allocator notices and aborts. */
#define _GNU_SOURCE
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

KEEP int fail_upload(char *body)
{
	free(body);
	return -1;
}
KEEP int release_upload(char *body)
{
	free(body);
	return 0;
}
KEEP int finish_upload(char *body)
{
	int rc = fail_upload(body);
	return release_upload(body) + rc;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return finish_upload(malloc(48)) + 1;
}
