// SPDX-License-Identifier: GPL-2.0-only
/* Crashes that are reached by tail calls. Each case gives its frames, with * for those. */
#include <stdlib.h>
#include "cases.h"

int *volatile nowhere;
long (*volatile hook)(long), (*volatile unset)(long);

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

KEEP long to_nowhere(long n)
{
	return unset(n + 1);
}

/* libc does not jump into a program, so only one way is left. */
KEEP long past_libc(long n)
{
	if (n > 5)
		return random();
	return store(n);
}

/* The jump through its table is no way out. */
KEEP long by_switch(long n)
{
	switch (n) {
	case 0:
		sink += 3;
		break;
	case 1:
		sink *= 5;
		break;
	case 2:
		sink ^= 7;
		break;
	case 3:
		return store(n);
	case 4:
		sink <<= 2;
		break;
	case 5:
		sink /= 9;
		break;
	}
	return sink;
}

long round_trip(long n);

KEEP long bounce(long n)
{
	return round_trip(n - 1);
}

/* How often it went round is not known. */
KEEP long round_trip(long n)
{
	if (n > 0)
		return bounce(n);
	return store(n);
}

int main(int argc __attribute__((unused)), char **argv)
{
	wanted = argv[1];
	hook = store;
	CASE(chain, "store encode* check* chain*", "", 1);
	CASE(one_of_two, "store one_of_two*", "", 1);
	CASE(diamond, "store encode* diamond*", "", 1);
	CASE(by_pointer, "store by_pointer*", "", 1);
	CASE(pointer_or_not, "store", "", 1);
	CASE(plain, "store plain", "", 1);
	CASE(to_libc, "to_libc*", "", HIDE(1));
	CASE(to_nowhere, "to_nowhere*", "", 1);
	CASE(past_libc, "store past_libc*", "", 1);
	CASE(by_switch, "store by_switch*", "", HIDE(3));
	CASE(round_trip, "store round_trip*", "", 3);
	return (int)sink;
}
