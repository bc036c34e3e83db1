// SPDX-License-Identifier: GPL-2.0-only
/* After much logging, a CHECK macro prints why it failed, in one write, and calls abort().
 * libc has no message: the reason is only on standard error. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>
#include "announce.h"

#define CHECK_LE(a, b)                                                                         \
	do {                                                                                   \
		if ((a) > (b)) {                                                               \
			fprintf(stderr, "CHECK failed: %s <= %s (%d vs. %d)\n", #a, #b, a, b); \
			abort();                                                               \
		}                                                                              \
	} while (0)

KEEP int reserve_blocks(int wanted, int available)
{
	CHECK_LE(wanted, available);
	return available - wanted;
}
KEEP int compact_level(int available)
{
	for (int table = 0; table < 300; table++)
		fprintf(stderr, "compaction: merged table %d of level 2\n", table);
	return reserve_blocks(4242, available) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return compact_level(1024) + 1;
}
