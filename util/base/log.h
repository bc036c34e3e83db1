/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages for the user: one line each on stderr, with control characters escaped. */
#ifndef SEGVMON_BASE_LOG_H
#define SEGVMON_BASE_LOG_H

#include "base/types.h"

void say(const char *format, ...) __printf(1, 2);
/* Only with -v. */
void say_verbose(const char *format, ...) __printf(1, 2);
/* Says it and gives @err, for `return fail(-EINVAL, ...)`. @err is evaluated first. */
#define fail(err, ...)            \
	({                        \
		int err_ = (err); \
		say(__VA_ARGS__); \
		err_;             \
	})
void die(const char *format, ...) __printf(1, 2) __noreturn;

void log__set_verbose(bool verbose);
bool log__is_verbose(void);
/* The exit status of die(). */
void log__set_failure_status(int status);
/* While the screen belongs to ncurses, messages wait. */
void log__hold(bool hold);

#endif
