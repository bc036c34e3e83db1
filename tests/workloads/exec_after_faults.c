// SPDX-License-Identifier: GPL-2.0-only
/* exec_after_faults N PROGRAM [ARG]...: touches N pages from 0x70000000 on, and runs PROGRAM. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	long n = atol(argv[1]);
	volatile char *p = mmap((void *)0x70000000, n * 4096, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (p == MAP_FAILED)
		return 1;
	for (long i = 0; i < n; i++)
		p[i * 4096] = 1;
	execv(argv[2], argv + 2);
	return 1;
}
