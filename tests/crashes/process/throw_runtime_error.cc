// SPDX-License-Identifier: GPL-2.0-only
/* A pool throws std::runtime_error, with a message made at run time, and nothing catches it.
 * The C++ runtime aborts with the thrower still on the stack. */
#include <stdexcept>
#include <string>
#include <unistd.h>
#include "announce.h"

extern "C" {
KEEP int take_connection(int busy, int limit)
{
	if (busy >= limit)
		throw std::runtime_error("db pool exhausted at " + std::to_string(limit));
	return busy + 1;
}
KEEP int run_query(int busy)
{
	return take_connection(busy, 64) + 1;
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	return run_query(64) + 1;
}
