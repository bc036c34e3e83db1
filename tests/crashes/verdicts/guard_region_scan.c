// SPDX-License-Identifier: GPL-2.0-only
/* A collector scans a mapping that is listed as read-write. Its first page is a guard made with
 * MADV_GUARD_INSTALL, as in the thread stacks of glibc 2.42, which no list of mappings shows. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

#define GUARD_INSTALL 102
#define SIZE	      (16 * PAGE)

KEEP long *make_stack(void)
{
	long *stack = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (madvise(stack, PAGE, GUARD_INSTALL))
		_exit(77);
	stack[SIZE / 8 - 1] = 1;
	return stack;
}
KEEP long mark_range(volatile long *from, long *to)
{
	long found = 0;
	while (from < to)
		found += *from++ != 0;
	return found;
}
KEEP long collect_roots(long *stack)
{
	return mark_range(stack, stack + SIZE / 8) + 1;
}

int main(void)
{
	long *stack = make_stack();
	announce(gettid(), stack, gettid());
	return collect_roots(stack) + 1;
}
