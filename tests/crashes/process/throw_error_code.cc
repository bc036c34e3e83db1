// SPDX-License-Identifier: GPL-2.0-only
/* Old code throws an error number, and its caller catches only std::exception.
 * What is thrown is no class, and has no message. */
#include <exception>
#include <unistd.h>
#include "announce.h"

extern "C" {
KEEP int open_device(int unit)
{
	if (unit > 3)
		throw 19;
	return unit;
}
KEEP int scan_bus()
{
	try {
		return open_device(4) + 1;
	} catch (const std::exception &) {
		return -1;
	}
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	return scan_bus() + 1;
}
