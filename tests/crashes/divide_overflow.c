// SPDX-License-Identifier: GPL-2.0-only
/* The most negative long is divided by minus one.
 * The divisor is not zero, but the quotient does not fit. */
#define _GNU_SOURCE
#include <limits.h>
#include <unistd.h>
#include "announce.h"

KEEP long eval_quotient(long a, long b)
{
	return a / b;
}
KEEP long eval_expression(void)
{
	return eval_quotient(LONG_MIN, -1) + 1;
}

int main(void)
{
	announce(gettid(), UNKNOWN, 0);
	return eval_expression() + 1;
}
