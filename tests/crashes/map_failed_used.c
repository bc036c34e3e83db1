/* mmap fails, but its result is compared with NULL instead of MAP_FAILED.
 * Reading 16 bytes into the result wraps round to address 0xf, which looks like NULL. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP	__attribute__((noinline, noipa))
#define PAGE	((long)getpagesize())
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

KEEP char *map_archive(int fd)
{
	return mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
}
KEEP int archive_version(const char *map)
{
	return map[16];
}
KEEP int open_archive(int fd)
{
	char *map = map_archive(fd);
	return map ? archive_version(map) + 1 : -1;
}

int main(void)
{
	announce(gettid(), (void *)0xf, 0);
	return open_archive(-1) + 1;
}
