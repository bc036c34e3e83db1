// SPDX-License-Identifier: GPL-2.0-only
/* Puts HTML wherever a program can put text, and then reads memory that a thread has unmapped. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SIZE (8 << 16)

static volatile char *table;

static void *evict(void *unused)
{
	prctl(PR_SET_NAME, "</text><img>");
	munmap((void *)table, SIZE);
	return unused;
}

static __attribute__((noinline)) int look_up(const char *volatile key)
{
	return table[*key]; /* </span></pre><img src=source> */
}

int main(void)
{
	int fd = open("\"'><img src=file>", O_RDWR | O_CREAT, 0600);
	volatile char *file = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	pthread_t thread;

	prctl(PR_SET_NAME, "</title><img>");
	fputs("<script>alert(1)</script> &amp; \033[2J\xff\n", stderr);
	if (ftruncate(fd, 1) || *file)
		return 1;
	table = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int at = 0; at < SIZE; at += SIZE / 8)
		table[at] = 1;
	pthread_create(&thread, NULL, evict, NULL);
	pthread_join(thread, NULL);
	return look_up("<img src=value>") + 1;
}
