// SPDX-License-Identifier: GPL-2.0-only
#include "base/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/files.h"

#define SILENCE	  (NSEC_PER_SEC / 4) /* that comes before the line */
#define PERIOD_MS 100
#define ERASE	  "\r\033[K"

static struct {
	int terminal; /* or -1. It is a copy, since a pager takes stderr long before the screen */
	u64 started, due; /* monotonic */
	bool is_shown, has_output;
	char words[60];
} line = { .terminal = -1 };

static void forget(void)
{
	close_at(&line.terminal);
	line.is_shown = line.has_output = false;
}

void progress__start(void)
{
	static bool minds_forks;

	if (line.terminal >= 0 || !isatty(STDERR_FILENO))
		return;
	minds_forks = minds_forks || !pthread_atfork(NULL, NULL, forget);
	line.terminal = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	line.started = monotonic_ns();
	line.due = line.started + SILENCE;
}

static void erase(void)
{
	if (line.is_shown)
		write_all(line.terminal, ERASE, sizeof(ERASE) - 1);
	line.is_shown = false;
	line.due = monotonic_ns() + SILENCE;
}

void progress__stop(void)
{
	erase();
	forget();
}

static bool is_in_background(void)
{
	pid_t foreground = tcgetpgrp(line.terminal);

	return foreground > 0 && foreground != getpgrp();
}

void progress__tick(void)
{
	u64 now = line.terminal < 0 ? 0 : monotonic_ns();

	if (!now || now < line.due || !*line.words)
		return;
	line.due = now + PERIOD_MS * NSEC_PER_MSEC;
	line.is_shown = !is_in_background();
	if (line.is_shown)
		dprintf(line.terminal, ERASE "segvmon: %s, %.1f s", line.words,
			(double)(now - line.started) / NSEC_PER_SEC);
}

void progress__update(const char *format, ...)
{
	va_list args;

	if (line.terminal < 0)
		return;
	va_start(args, format);
	vsnprintf(line.words, sizeof(line.words), format, args);
	va_end(args);
	progress__tick();
}

void progress__count(const char *what, u64 done, u64 total)
{
	progress__update("%s %llu of %llu", what, done, total);
}

int progress__wait(int fd, int timeout_ms)
{
	while (line.terminal >= 0 && timeout_ms > PERIOD_MS &&
	       !poll(&(struct pollfd){ fd, POLLIN }, 1, PERIOD_MS)) {
		timeout_ms -= PERIOD_MS;
		progress__tick();
	}
	return timeout_ms;
}

void progress__give_way(int fd)
{
	if (line.terminal < 0)
		return;
	/* A pager takes the screen as soon as it has something to show. */
	if (!isatty(STDERR_FILENO))
		progress__stop();
	/* So may whatever reads a pipe; but if the work goes on, the line comes back. */
	else if (!line.has_output || isatty(fd))
		erase();
	line.has_output |= fd == STDOUT_FILENO;
}
