// SPDX-License-Identifier: GPL-2.0-only
/* A transaction catches everything, rolls back and throws again, and nothing catches that.
 * The function that first threw is no longer on the stack. */
#include <stdexcept>
#include <string>
#include <unistd.h>
#include "announce.h"

static volatile int open_transactions;

extern "C" {
KEEP int insert_row(int key)
{
	if (key == 7001)
		throw std::logic_error("duplicate key " + std::to_string(key));
	return key;
}
KEEP int run_transaction(int key)
{
	open_transactions = 1;
	try {
		return insert_row(key) + 1;
	} catch (...) {
		open_transactions = 0;
		throw;
	}
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	return run_transaction(7001) + 1;
}
