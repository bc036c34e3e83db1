/* An optional callback was never set.
 * It is called without a check, so execution jumps to address zero. */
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

struct driver {
	int (*open)(void);
	int (*flush)(void);
};
static struct driver disk;

KEEP int flush_driver(struct driver *d)
{
	return d->flush() + 1;
}
KEEP int shut_down_storage(void)
{
	return flush_driver(&disk) + 1;
}

int main(void)
{
	announce(gettid(), NULL, 0);
	return shut_down_storage() + 1;
}
