/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One line on a terminal's stderr, for work that turns out to be slow: what is being done, and for
 * how long. It is for a process with one thread, and a forked child has none until it starts its
 * own. Elsewhere, and before progress__start(), these calls print nothing.
 */
#ifndef SEGVMON_BASE_PROGRESS_H
#define SEGVMON_BASE_PROGRESS_H

#include "base/types.h"

void progress__start(void);
void progress__stop(void);

/* Says what is being done from now on, and shows it if that is due. */
void progress__update(const char *format, ...) __printf(1, 2);
/* The same, for "@what @done of @total". */
void progress__count(const char *what, u64 done, u64 total);
/* Shows the last words again, if that is due. */
void progress__tick(void);
/* Ticks until @fd is readable, and may return sooner. Returns what is left of @timeout_ms. */
int progress__wait(int fd, int timeout_ms);

/* Call it before writing to @fd, which is stdout or stderr. */
void progress__give_way(int fd);

#endif
