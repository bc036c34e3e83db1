// SPDX-License-Identifier: GPL-2.0-only
/* The program moves a copy of its code over the original, as servers do to get huge pages.
 * It later writes through a null pointer, from code that no file backs any more. */
#define _GNU_SOURCE
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include "announce.h"

struct plan {
	long rows, cost;
};

extern char _init[], etext[];

KEEP int remap_text(void)
{
	char *start = (char *)((long)_init & -PAGE);
	size_t size = (etext - start + PAGE - 1) & -PAGE;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, start, size);
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	return mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start;
}
KEEP long set_cost(struct plan *plan, long cost)
{
	return plan->cost = cost;
}
KEEP long optimize_query(struct plan *plan)
{
	return set_cost(plan, 40) + 1;
}

int main(void)
{
	if (!remap_text())
		return 77;
	announce(gettid(), (void *)offsetof(struct plan, cost), 0);
	return optimize_query(NULL) + 1;
}
