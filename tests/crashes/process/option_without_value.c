// SPDX-License-Identifier: GPL-2.0-only
/* The last option has no value, so the parser reads through the NULL that ends argv.
 * The other arguments hold spaces and UTF-8. */
#define _GNU_SOURCE
#include <string.h>
#include <unistd.h>
#include "announce.h"

KEEP int first_letter(const char *value)
{
	return value[0];
}
KEEP int parse_options(char **argv)
{
	int format = 0;
	for (; *argv; argv++)
		if (!strcmp(*argv, "--format"))
			format += first_letter(argv[1]);
	return format;
}

int main(int argc, char **argv)
{
	announce(gettid(), NULL, 0);
	return parse_options(argv + 1) + argc;
}
