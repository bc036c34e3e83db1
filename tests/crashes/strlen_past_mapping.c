// SPDX-License-Identifier: GPL-2.0-only
/* A mapped text fills its two pages exactly and has no terminating zero.
 * strlen runs off the end and faults on the first byte after the mapping. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "announce.h"

KEEP size_t measure_text(const char *s)
{
	return strlen(s) + 1;
}
KEEP size_t index_text(const char *s)
{
	return measure_text(s) + 1;
}

int main(void)
{
	/* Ask for an address with nothing mapped after it. */
	char *text = mmap((void *)0x200000000000, 16384, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (text == MAP_FAILED)
		return 77;
	memset(text, 'x', 16384);
	announce(gettid(), text + 16384, 0);
	return index_text(text) + 1;
}
