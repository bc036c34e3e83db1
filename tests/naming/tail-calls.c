// SPDX-License-Identifier: GPL-2.0-only
/* Crashes that are reached by tail calls. The argument picks one. */
#include <stdlib.h>
#include "cases.h"

int *volatile nowhere;
long (*volatile hook)(long);

KEEP long store(long n)
{
	return *nowhere = (int)n;
}

KEEP long encode(long n)
{
	return store(n + 1);
}

static inline long check(long n)
{
	return encode(n * 3);
}

KEEP long chain(long n)
{
	return check(n + 2);
}

KEEP long harmless(long n)
{
	return n + sink;
}

KEEP long one_of_two(long n)
{
	if (n > 5)
		return harmless(n);
	return store(n);
}

KEEP long left(long n)
{
	return encode(n + 4);
}

KEEP long right(long n)
{
	return encode(n + 5);
}

KEEP long either(long n)
{
	if (n > 5)
		return left(n);
	return right(n);
}

/* Only its first step and its last are certain. */
KEEP long diamond(long n)
{
	return either(n + 1);
}

KEEP long by_pointer(long n)
{
	return hook(n + 1);
}

/* Either call might have led there. */
KEEP long pointer_or_not(long n)
{
	if (n > 5)
		return store(n);
	return hook(n);
}

KEEP long plain(long n)
{
	return store(n) + 1;
}

KEEP long to_libc(long n)
{
	return (long)strlen((char *)n - 1);
}

KEEP void release(void *block)
{
	free(block);
}

int main(int argc __attribute__((unused)), char **argv)
{
	wanted = argv[1];
	hook = store;
	CASE(chain, "", "", 1);
	CASE(one_of_two, "", "", 1);
	CASE(diamond, "", "", 1);
	CASE(by_pointer, "", "", 1);
	CASE(pointer_or_not, "", "", 1);
	CASE(plain, "", "", 1);
	CASE(to_libc, "", "", HIDE(1));
	if (!strcmp(wanted, "release"))
		release((void *)HIDE(64L));
	return (int)sink;
}
