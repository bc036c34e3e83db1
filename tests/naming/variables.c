// SPDX-License-Identifier: GPL-2.0-only
/* Crashes with variables of many kinds in its frames. None of their values is an address. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "cases.h"

enum colour { RED, GREEN = 5, BLUE = -2 };

struct point {
	int x, y;
};

struct packed {
	unsigned int low : 3;
	int negative : 5;
	bool flag : 1;
	struct point corner;
	char tag[8];
};

static int *volatile nowhere;

static inline __attribute__((always_inline)) int poke(int first, long second)
{
	int sum = first + (int)second;

	*nowhere = sum;
	return HIDE(sum) + HIDE(first) + (int)HIDE(second);
}

KEEP int innermost(struct point *point, const char *text, int (*function)(int), short small)
{
	int doubled = HIDE(small * 2);

	for (int turn = 0; turn < HIDE(5); turn++) {
		long inner = HIDE(turn * 1000L);

		if (turn == 3)
			sink = poke(doubled, inner);
	}
	return point->x + *text + function(small) + doubled;
}

/* When it is optimised, only its caller still knows @passed. */
KEEP int forgetful(int passed, struct point by_value)
{
	struct point copy = { by_value.y, passed };

	return innermost(HIDE(&copy), HIDE((const char *)"two\nlines"), HIDE(&abs), HIDE(-21)) + 1;
}

KEEP int kinds(uint64_t huge, signed char tiny)
{
	static int calls = 41;
	volatile double ratio = 0.1;
	volatile float third = 1.0F / 3;
	volatile enum colour colour = BLUE, unlisted = 7;
	volatile bool yes = true;
	volatile char letter = 'q';
	struct packed packed = { 5, -7, true, { 3, -4 }, "tag" };
	int grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };

	calls++;
	sink = (long)HIDE(&packed) + (long)HIDE(&grid[0][0]) + (long)HIDE(&calls);
	sink = forgetful(1234, (struct point){ 8, 9 });
	return (int)(HIDE(huge) + HIDE(tiny) + ratio + third) + colour + unlisted + yes + letter;
}

int main(int argc, char **argv)
{
	static __thread volatile long untouched = 5;

	wanted = argv[untouched - 5];
	return kinds(HIDE(UINT64_MAX - argc), HIDE(-100)) + is_case("", "", "");
}
