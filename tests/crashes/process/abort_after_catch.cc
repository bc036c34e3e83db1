// SPDX-License-Identifier: GPL-2.0-only
/* An exception is caught and dealt with. Later the program calls abort() for another reason.
 * What is left of the exception in memory has nothing to do with it. */
#include <cstdlib>
#include <stdexcept>
#include <unistd.h>
#include "announce.h"

extern "C" {
KEEP int read_cache()
{
	throw std::runtime_error("cache is cold");
}
KEEP int load_shards()
{
	try {
		return read_cache();
	} catch (const std::runtime_error &) {
		return 3;
	}
}
KEEP int require_quorum(int shards)
{
	if (shards < 5)
		std::abort();
	return shards;
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	return require_quorum(load_shards()) + 1;
}
