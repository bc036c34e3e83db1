// SPDX-License-Identifier: GPL-2.0-only
/* A panel deletes its observer without taking it off the model's list.
 * The next change makes a virtual call on the deleted object. */
#include <vector>
#include "announce.h"

struct Observer {
	virtual int changed(int row) = 0;
	virtual ~Observer() = default;
};
struct Counter : Observer {
	long calls = 0;
	int changed(int) override
	{
		return ++calls;
	}
};
struct Highlighter : Observer {
	long rows[6] = {};
	int changed(int row) override
	{
		return rows[0] = row;
	}
};

extern "C" {
KEEP int close_panel(Observer *observer)
{
	delete observer;
	return 1;
}
KEEP int notify_all(const std::vector<Observer *> &observers, int row)
{
	int redraws = 0;

	for (Observer *observer : observers)
		redraws += observer->changed(row);
	return redraws;
}
}

int main()
{
	std::vector<Observer *> observers = { new Counter, new Highlighter, new Highlighter,
					      new Counter };

	close_panel(observers.at(2));
	observers.erase(observers.begin() + 2);
	close_panel(observers.at(1));
	announce(gettid(), UNKNOWN, gettid());
	return notify_all(observers, 4) + 1;
}
