// SPDX-License-Identifier: GPL-2.0-only
/* An exception leaves a function before that has joined its thread.
 * The caller would catch it, but the thread's destructor aborts first. */
#include <stdexcept>
#include <thread>
#include "announce.h"

extern "C" {
KEEP void read_header()
{
	throw std::runtime_error("short file");
}
KEEP int import_file()
{
	std::thread prefetcher(pause);

	read_header();
	prefetcher.join();
	return 0;
}
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	try {
		return import_file() + 1;
	} catch (const std::runtime_error &) {
		return 1;
	}
}
