// SPDX-License-Identifier: GPL-2.0-only
#include "capture/clock-watch.h"
#include <sys/timerfd.h>
#include "base/alloc.h"
#include "base/clock.h"

#define LEAST_STEP NSEC_PER_MSEC
#define MAX_TRIES  16
#define FAR_FUTURE (1LL << 33)

/* Returns false if we were held up between the readings every time. */
static bool read_clocks(u64 *tai, u64 *offset)
{
	for (int try = 0; try < MAX_TRIES; try++) {
		u64 before = monotonic_ns();

		*tai = tai_ns();
		*offset = *tai - before;
		if (monotonic_ns() - before < LEAST_STEP / 4)
			return true;
	}
	return false;
}

void clock_watch__rearm(struct clock_watch *watch)
{
	struct itimerspec never = { .it_value.tv_sec = FAR_FUTURE };

	timerfd_settime(watch->timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
}

void clock_watch__init(struct clock_watch *watch)
{
	u64 now;

	watch->timer = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
	clock_watch__rearm(watch);
	read_clocks(&now, &watch->offset);
}

void clock_watch__exit(struct clock_watch *watch)
{
	close_at(&watch->timer);
}

bool clock_watch__read(struct clock_watch *watch, u64 *now, struct clock_step *step)
{
	u64 offset, jump;

	if (!read_clocks(now, &offset))
		return false;
	jump = offset - watch->offset;
	if (min(jump, -jump) < LEAST_STEP)
		return false;
	*step = (struct clock_step){ .before = *now - jump, .after = *now };
	watch->offset = offset;
	return true;
}
