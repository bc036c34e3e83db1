// SPDX-License-Identifier: GPL-2.0-only
/* The main thread takes 32 MiB with alloca while its stack limit is 8 MiB.
 * The stack pointer lands far below the stack and the next call faults. */
#define _GNU_SOURCE
#include <alloca.h>
#include <sys/resource.h>
#include <unistd.h>
#include "announce.h"

KEEP int clear_matrix(char *p)
{
	*p = 0;
	return 0;
}
KEEP __attribute__((optimize("no-stack-clash-protection"))) int align_sequences(size_t size)
{
	return clear_matrix(alloca(size)) + 1;
}
KEEP int compare_files(void)
{
	return align_sequences(32 << 20) + 1;
}

int main(void)
{
	struct rlimit limit = { 8 << 20, 8 << 20 };
	setrlimit(RLIMIT_STACK, &limit);
	announce(gettid(), UNKNOWN, 0);
	return compare_files() + 1;
}
