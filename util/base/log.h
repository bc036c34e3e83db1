/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages for the user: one line each on stderr, with control characters escaped. */
#ifndef SEGVMON_BASE_LOG_H
#define SEGVMON_BASE_LOG_H

#include <errno.h>

#include "base/types.h"

#define LOG_LINE_MAX 2048

void say(const char *format, ...) __printf(1, 2);
/* Only with -v. */
void say_verbose(const char *format, ...) __printf(1, 2);
/* Logs the message and gives @err, for `return fail(-EINVAL, ...)`. @err is evaluated first. */
#define fail(err, ...)            \
	({                        \
		int err_ = (err); \
		say(__VA_ARGS__); \
		err_;             \
	})
/*
 * What can fail returns 0 or a negative errno. Where bad input is to blame and the caller has
 * the words around it, a last argument, @why, takes the reason. This does both, if there is one.
 */
static inline int reject_if(const char *reason, const char **why)
{
	*why = reason;
	return reason ? -EBADMSG : 0;
}

void die(const char *format, ...) __printf(1, 2) __noreturn;

void log__set_verbose(bool verbose);
bool log__is_verbose(void);
/* The exit status of die(). */
void log__set_failure_status(int status);
/* While the screen belongs to ncurses, messages wait. */
void log__hold(bool hold);
/* Passes on a line that another process has formatted. It must have no newline. */
void log__add_line(const char *line, size_t size);

/*
 * From now on no message waits for stderr: a thread writes them, and if it falls 64 KiB behind,
 * the oldest are dropped and counted. Do not fork afterwards. Returns 0 or a negative errno.
 */
int log__write_in_background(void);
/* Waits up to @patience nanoseconds for all to be written, and returns whether it is. */
bool log__flush(u64 patience);

#endif
