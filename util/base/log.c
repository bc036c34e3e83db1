// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "base/files.h"
#include "base/text.h"

#define PREFIX	       "segvmon: "
#define LINE_MAX_BYTES 2048

static struct {
	bool verbose, holding;
	int failure_status;
	size_t held_size;
	char held[4 * LINE_MAX_BYTES];
} state = { .failure_status = 1 };

/* One write a line, so that the command's output cannot split it. Allocates nothing. */
static __printf(1, 0) void vsay(const char *format, va_list args)
{
	char raw[LINE_MAX_BYTES], line[LINE_MAX_BYTES] = PREFIX;
	int saved_errno = errno;
	size_t size;

	vsnprintf(raw, sizeof(raw), format, args);
	size = strlen(PREFIX);
	size += text__escape(line + size, sizeof(line) - size - 1, raw);
	line[size++] = '\n';
	if (!state.holding) {
		write_all(STDERR_FILENO, line, size);
	} else if (size <= sizeof(state.held) - state.held_size) {
		memcpy(state.held + state.held_size, line, size);
		state.held_size += size;
	}
	errno = saved_errno;
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsay(format, args);
	va_end(args);
}

void say_verbose(const char *format, ...)
{
	va_list args;

	if (!state.verbose)
		return;
	va_start(args, format);
	vsay(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	log__hold(false);
	va_start(args, format);
	vsay(format, args);
	va_end(args);
	exit(state.failure_status);
}

void log__set_verbose(bool verbose)
{
	state.verbose = verbose;
}

bool log__is_verbose(void)
{
	return state.verbose;
}

void log__set_failure_status(int status)
{
	state.failure_status = status;
}

void log__hold(bool hold)
{
	state.holding = hold;
	if (hold)
		return;
	write_all(STDERR_FILENO, state.held, state.held_size);
	state.held_size = 0;
}
