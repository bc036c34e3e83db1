// SPDX-License-Identifier: GPL-2.0-only
/* 32 letters are written to a 16-byte local array, covering the return address.
 * The function's ret faults because the letters are not a valid address. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

KEEP void fill_field(volatile char *to, int n)
{
	while (n--)
		*to++ = 'x';
}
KEEP __attribute__((no_stack_protector)) int parse_header(int n)
{
	char field[16];
	fill_field(field, n);
	return field[0];
}
KEEP int read_request(void)
{
	return parse_header(32) + 1;
}

int main(void)
{
	announce(gettid(), (void *)0x7878787878787878, 0);
	return read_request() + 1;
}
