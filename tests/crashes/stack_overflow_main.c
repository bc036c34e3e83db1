/* Two parser functions call each other without any depth limit.
 * The main thread's stack grows until it reaches its 8 MiB limit. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/resource.h>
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

KEEP int parse_list(int depth);
KEEP int parse_item(int depth)
{
	volatile char token[96];
	token[0] = depth;
	return parse_list(depth + 1) + token[0];
}
KEEP int parse_list(int depth)
{
	volatile char token[96];
	token[0] = depth;
	return parse_item(depth + 1) + token[0];
}
KEEP int load_document(void)
{
	return parse_list(0) + 1;
}

int main(void)
{
	struct rlimit limit = { 8 << 20, 8 << 20 };
	setrlimit(RLIMIT_STACK, &limit);
	announce(gettid(), UNKNOWN, 0);
	return load_document() + 1;
}
