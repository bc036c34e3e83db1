// SPDX-License-Identifier: GPL-2.0-only
/*
 * odd_name K: takes an awkward name, and writes to 0x1234. From 0 to 5, the name has a quote, a
 * backslash, a newline, an escape, bytes that are no UTF-8, and a character that is cut.
 */
#include <stdlib.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
	const char *names[] = { "a\"b", "a\\qb", "a\nb", "a\033[0mb", "a\xff\xfez", "обработчик" };
	if (argc != 2 || (unsigned)atoi(argv[1]) > 5)
		return 2;
	prctl(PR_SET_NAME, names[atoi(argv[1])]);
	*(volatile char *)0x1234 = 1;
}
