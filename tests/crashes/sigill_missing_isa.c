// SPDX-License-Identifier: GPL-2.0-only
/* A routine uses AVX-512 and then XOP without asking whether the CPU has them.
 * No CPU has both, so one of the two instructions is illegal. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

KEEP int hash_block_wide(void)
{
	__asm__ volatile("vpxord %%zmm0, %%zmm0, %%zmm0\n\tvprotd $7, %%xmm0, %%xmm0" : : : "xmm0");
	return 0;
}
KEEP int hash_stream(void)
{
	return hash_block_wide() + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return hash_stream() + 1;
}
