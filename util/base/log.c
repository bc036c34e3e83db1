// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "base/background.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"

#define PREFIX	   "segvmon: "
#define QUEUE_SIZE (64 * KiB)

static bool be_verbose;
static int failure_status = 1;

/* The lines that are not written yet. Nothing here allocates: die() reports a lack of memory. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool holding, has_thread, writing;
	u64 nr_dropped;
	size_t size;
	char text[QUEUE_SIZE];
} queue = { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

static size_t take_line(char line[LOG_LINE_MAX])
{
	size_t size = (char *)memchr(queue.text, '\n', queue.size) + 1 - queue.text;

	memcpy(line, queue.text, size);
	queue.size -= size;
	memmove(queue.text, queue.text + size, queue.size);
	return size;
}

static size_t take_drop_notice(char line[LOG_LINE_MAX])
{
	u64 nr = queue.nr_dropped;

	queue.nr_dropped = 0;
	return snprintf(line, LOG_LINE_MAX,
			PREFIX "warning: dropped %s that standard error could not take in time\n",
			count_text(nr, "message", "messages").s);
}

/* One write a line, so that the command's output cannot split it. Unlocks meanwhile. */
static void write_lines(void)
{
	char line[LOG_LINE_MAX];

	while (queue.size && !queue.holding) {
		size_t size = queue.nr_dropped ? take_drop_notice(line) : take_line(line);

		queue.writing = true;
		pthread_mutex_unlock(&queue.lock);
		write_all(STDERR_FILENO, line, size);
		pthread_mutex_lock(&queue.lock);
		queue.writing = false;
	}
	pthread_cond_broadcast(&queue.changed);
}

static void *run_writer(void *arg __maybe_unused)
{
	pthread_mutex_lock(&queue.lock);
	for (;;) {
		write_lines();
		pthread_cond_wait(&queue.changed, &queue.lock);
	}
	return NULL;
}

static void have_lines_written(void)
{
	if (queue.has_thread)
		pthread_cond_broadcast(&queue.changed);
	else
		write_lines();
}

void log__add_line(const char *line, size_t size)
{
	char oldest[LOG_LINE_MAX];
	LOCK_SCOPE(&queue.lock);

	size = min(size, LOG_LINE_MAX - 1);
	/* The oldest go, since the last ones have the totals or the reason for stopping. */
	while (queue.size + size >= QUEUE_SIZE) {
		take_line(oldest);
		queue.nr_dropped++;
	}
	memcpy(queue.text + queue.size, line, size);
	queue.size += size;
	queue.text[queue.size++] = '\n';
	have_lines_written();
}

static __printf(1, 0) void vsay(const char *format, va_list args)
{
	char raw[LOG_LINE_MAX], line[LOG_LINE_MAX] = PREFIX;
	size_t size = strlen(PREFIX);
	int saved_errno = errno;

	vsnprintf(raw, sizeof(raw), format, args);
	size += text__escape(line + size, sizeof(line) - size - 1, raw);
	progress__give_way(STDERR_FILENO);
	log__add_line(line, size);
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

	if (!be_verbose)
		return;
	va_start(args, format);
	vsay(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsay(format, args);
	va_end(args);
	log__hold(false);
	log__flush(NSEC_PER_SEC);
	exit(failure_status);
}

void log__set_verbose(bool verbose)
{
	be_verbose = verbose;
}

bool log__is_verbose(void)
{
	return be_verbose;
}

void log__set_failure_status(int status)
{
	failure_status = status;
}

void log__hold(bool hold)
{
	LOCK_SCOPE(&queue.lock);

	queue.holding = hold;
	have_lines_written();
}

int log__write_in_background(void)
{
	pthread_t thread;
	int err;
	LOCK_SCOPE(&queue.lock);

	err = background__start(&thread, "segvmon-log", run_writer, NULL);
	queue.has_thread = !err;
	return err;
}

bool log__flush(u64 patience)
{
	u64 deadline = monotonic_ns() + patience;
	LOCK_SCOPE(&queue.lock);

	while (queue.size || queue.writing) {
		if (!background__wait(&queue.changed, &queue.lock, deadline))
			return false;
	}
	return true;
}
