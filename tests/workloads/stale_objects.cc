// SPDX-License-Identifier: GPL-2.0-only
/* C++'s ways to a stale pointer. A guilty line ends with its case's name and how it is guilty. */
#include <cstring>
#include <string>
#include <vector>

struct Listener {
	virtual ~Listener() = default;
	virtual long tick()
	{
		return ++ticks;
	}
	long ticks = 0;
};

Listener *volatile listener;
std::vector<double> samples;

/* NOLINTBEGIN: these are the bugs */
__attribute__((noinline)) int deleted()
{
	listener = new Listener;
	delete listener; /* deleted free */
	samples.assign(2, 0.25);
	return listener->tick();
}

__attribute__((noinline)) int grown()
{
	std::vector<Listener *> listeners = { new Listener };
	Listener *volatile *first = listeners.data();

	listeners.push_back(new Listener); /* grown free */
	samples.assign(1, 0.25);
	return (*first)->tick();
}
/* NOLINTEND */

int main(int argc, char **argv)
{
	return argc > 1 && !strcmp(argv[1], "deleted") ? deleted() + 1 : grown() + 1;
}
