// SPDX-License-Identifier: GPL-2.0-only
/* An average is taken over an empty batch.
 * The integer division has a divisor of zero. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

KEEP int mean_latency(int total, int count)
{
	return total / count;
}
KEEP int summarize_batch(int count)
{
	return mean_latency(1200, count) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return summarize_batch(0) + 1;
}
