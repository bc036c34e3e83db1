// SPDX-License-Identifier: GPL-2.0-only
/* A constant string is handed to a function that edits its argument in place.
 * The store goes to the program's read-only data. */
#define _GNU_SOURCE
#include <unistd.h>
#include "announce.h"

const char default_route[] = "north:south";

KEEP int cut_at_colon(char *s)
{
	s[5] = 0;
	return 5;
}
KEEP int parse_route(const char *s)
{
	return cut_at_colon((char *)s) + 1;
}

int main(void)
{
	announce(gettid(), default_route + 5, 0);
	return parse_route(default_route) + 1;
}
