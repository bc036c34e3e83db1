// SPDX-License-Identifier: GPL-2.0-only
/*
 * fault_flood N THREADS [GATE]: the threads take N page faults between them, each in its own MiB.
 * It then prints that number, and dies writing to 0x1234. With GATE, each thread says that it is
 * ready, and waits until that file exists.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static long each;
static const char *gate;

static void *run(void *a)
{
	char *p = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(p, 1 << 20, MADV_NOHUGEPAGE);
	if (gate)
		(void)!write(STDERR_FILENO, "ready\n", 6);
	while (gate && access(gate, F_OK))
		usleep(10000);
	for (long i = 0; i < each; i++) {
		((volatile char *)p)[i % 256 * 4096] = 1;
		if (i % 256 == 255)
			madvise(p, 1 << 20, MADV_DONTNEED);
	}
	return a;
}

int main(int argc, char **argv)
{
	int n = argc >= 3 ? atoi(argv[2]) : 0;
	if (n < 1 || n > 64)
		return 2;
	pthread_t t[64];
	each = atol(argv[1]) / n;
	gate = argv[3];
	alarm(90);
	for (int i = 0; i < n; i++)
		if (pthread_create(t + i, 0, run, 0))
			return 1;
	for (int i = 0; i < n; i++)
		pthread_join(t[i], 0);
	printf("{\"faults\":%ld}\n", each * n);
	fflush(stdout);
	*(volatile char *)0x1234 = 1;
}
