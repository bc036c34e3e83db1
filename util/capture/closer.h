/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The last close of a classic tracepoint waits out several grace periods, a tenth of a
 * second or more for each. A child can do that waiting after we have gone.
 */
#ifndef SEGVMON_CAPTURE_CLOSER_H
#define SEGVMON_CAPTURE_CLOSER_H

#include <stddef.h>

/*
 * Starts a child that holds @fds and no other file. Close them, and then the descriptor
 * returned, which ends it. If there can be no child, closing is only slow, and that may be -1.
 */
int closer__start(const int *fds, size_t nr);

#endif
