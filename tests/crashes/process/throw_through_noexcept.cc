// SPDX-License-Identifier: GPL-2.0-only
/* vector::at throws std::out_of_range under a function that is noexcept.
 * The caller has a handler for it, which is never reached. */
#include <stdexcept>
#include <unistd.h>
#include <vector>
#include "announce.h"

extern "C" {
KEEP int column_width(const std::vector<int> &widths, size_t column)
{
	return widths.at(column);
}
KEEP int measure_row(const std::vector<int> &widths) noexcept
{
	return column_width(widths, 12) + 1;
}
}

int main()
{
	std::vector<int> widths(5);
	announce(gettid(), UNKNOWN, 0);
	try {
		return measure_row(widths) + 1;
	} catch (const std::out_of_range &) {
		return 1;
	}
}
