// SPDX-License-Identifier: GPL-2.0-only
/* The program explains itself on std::cerr, which writes each piece by itself, and calls abort().
 * The whole line is nowhere in its memory. */
#include <cstdlib>
#include <iostream>
#include <unistd.h>
#include "announce.h"

extern "C" {
KEEP int check_schema(int found, int wanted)
{
	if (found != wanted) {
		std::cerr << "fatal: schema version " << found << ", expected " << wanted
			  << std::endl;
		std::abort();
	}
	return found;
}
KEEP int open_catalog()
{
	return check_schema(17, 19) + 1;
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	return open_catalog() + 1;
}
