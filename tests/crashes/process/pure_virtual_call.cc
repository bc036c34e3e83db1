// SPDX-License-Identifier: GPL-2.0-only
/* A base class's constructor calls a pure virtual function.
 * That is inside a catch block, whose exception has nothing to do with it. */
#include <stdexcept>
#include "announce.h"

struct Sink {
	Sink()
	{
		prepare();
	}
	KEEP void prepare()
	{
		open(); /* NOLINT: the bug */
	}
	virtual void open() = 0;
};
struct FileSink : Sink {
	void open() override
	{
	}
};

extern "C" KEEP int fall_back()
{
	FileSink sink;
	return 1;
}

int main()
{
	announce(gettid(), UNKNOWN, 0);
	try {
		throw std::runtime_error("no network");
	} catch (const std::runtime_error &) {
		return fall_back() + 1;
	}
}
