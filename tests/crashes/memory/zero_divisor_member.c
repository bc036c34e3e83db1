// SPDX-License-Identifier: GPL-2.0-only
/* A probe has taken no samples in its current window.
 * The average divides by their number. */
#define _GNU_SOURCE
#include "announce.h"

struct window {
	long started, samples;
};
struct probe {
	int id;
	struct window *window;
};

KEEP long average_delay(struct probe *probe, long total)
{
	return total / probe->window->samples;
}
KEEP long report_probe(struct probe *probe, int round)
{
	return average_delay(probe, 9000) + round;
}

int main(void)
{
	struct window window = { .started = 100 };
	struct probe probe = { 4, &window };

	announce(gettid(), UNKNOWN, 0);
	return report_probe(&probe, 17) + 1;
}
