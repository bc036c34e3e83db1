// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer/event-sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>

#include "base/files.h"
#include "base/log.h"
#include "base/parse.h"
#include "base/text.h"
#include "record/notify.h"
#include "store/sniff.h"

#define JOURNAL_SOCKET "/run/systemd/journal/socket"
#define MAX_WAITING    (4 * MiB)
#define EVENTS_MODE    0644
#define SNIFFED_BYTES  8

static int open_file(const char *path)
{
	int fd = open(path,
		      O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
		      EVENTS_MODE);

	return fd < 0 ? -errno : fd;
}

/* Such as /dev/stderr, and what a shell makes of >(command). */
static bool names_descriptor(const char *path)
{
	return starts_with(path, "/dev/fd/") || starts_with(path, "/proc/self/fd/") ||
	       !strcmp(path, "/dev/stderr");
}

static int prepare_file(const char *path, int *stream)
{
	/* Being open for reading too, a FIFO needs no reader yet, and outlasts one. */
	int fd __close = open_file(path);
	char start[SNIFFED_BYTES];
	struct stat st;

	if (fd == -ELOOP)
		return fail(fd,
			    "will not write events through the symbolic link %s; name its target",
			    path);
	if (fd < 0)
		return fail(fd, "cannot write events to %s: %s", path, strerror(-fd));
	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		*stream = take_fd(&fd);
	else if (!read_at(fd, start, sizeof(start), 0) && is_recording(start, sizeof(start)))
		return fail(-EEXIST, "%s is a recording; give --events another name", path);
	return 0;
}

int event_sink__prepare(const char *name, int *stream)
{
	u64 number = STDERR_FILENO;

	*stream = -1;
	if (!strcmp(name, EVENTS_TO_JOURNAL) && access(JOURNAL_SOCKET, W_OK))
		return fail(-errno, "cannot reach the journal at " JOURNAL_SOCKET
				    ": %m; without systemd, give --events a file");
	if (!strcmp(name, EVENTS_TO_JOURNAL))
		return 0;
	if (!strcmp(name, EVENTS_TO_STDOUT))
		number = STDOUT_FILENO;
	else if (!names_descriptor(name))
		return prepare_file(name, stream);
	else if (strcmp(name, "/dev/stderr") != 0 && !parse_number(path__base(name), &number))
		number = INT_MAX;
	*stream = fcntl((int)min(number, INT_MAX), F_DUPFD_CLOEXEC, 0);
	return *stream < 0 ? fail(-errno, "cannot write events to %s: %m", name) : 0;
}

void event_sink__init(struct event_sink *sink, const char *name, struct metrics *counts)
{
	*sink = (struct event_sink){ name, counts };
	/* Those that were waiting in a publisher that has died. */
	counts->events_dropped = counts->events_made - counts->events_written;
}

void event_sink__exit(struct event_sink *sink)
{
	sink->counts->events_dropped = sink->counts->events_made - sink->counts->events_written;
	buffer__exit(&sink->waiting);
}

void event_sink__add(struct event_sink *sink, const struct buffer *event)
{
	bool has_room = sink->waiting.size < MAX_WAITING;

	sink->counts->events_made++;
	if (!has_room && !sink->is_slow)
		say("warning: events are not being taken, so new ones are dropped and counted");
	sink->is_slow |= !has_room;
	if (!has_room || !event->size || memchr(event->data, '\0', event->size)) {
		sink->counts->events_dropped++;
		return;
	}
	buffer__add(&sink->waiting, event->data, event->size);
	buffer__putc(&sink->waiting, '\0');
}

/*
 * The file is opened for each event, so it can be rotated in any way and with no signal.
 * A line that the disk has no room for is taken back whole.
 */
static int append_to_file(const char *path, const char *line)
{
	int fd __close = open_file(path), err;
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode))
		return fd < 0 ? fd : -EINVAL;
	err = write_all(fd, line, strlen(line));
	return err && ftruncate(fd, st.st_size) ? -errno : err;
}

/* Others share its flags, so it stays blocking. A pipe that polls as ready has PIPE_BUF free. */
static int write_to_stream(const char *line, size_t *nr_sent)
{
	struct pollfd ready = { .fd = STDOUT_FILENO, .events = POLLOUT };

	while (line[*nr_sent]) {
		ssize_t done;

		if (poll(&ready, 1, 0) <= 0)
			return -EAGAIN;
		done = write(STDOUT_FILENO, line + *nr_sent, strnlen(line + *nr_sent, PIPE_BUF));
		if (done < 0)
			return -errno;
		*nr_sent += done;
	}
	*nr_sent = 0;
	return 0;
}

static int send_event(struct event_sink *sink, const char *event)
{
	if (!strcmp(sink->name, EVENTS_TO_JOURNAL))
		return send_datagram(JOURNAL_SOCKET, event);
	if (!strcmp(sink->name, EVENTS_TO_STDOUT))
		return write_to_stream(event, &sink->nr_sent);
	return append_to_file(sink->name, event);
}

bool event_sink__flush(struct event_sink *sink)
{
	size_t done = 0;
	int err = 0;

	while (done < sink->waiting.size) {
		const char *event = (const char *)sink->waiting.data + done;

		err = send_event(sink, event);
		if (err)
			break;
		done += strlen(event) + 1;
		sink->counts->events_written++;
		sink->is_failing = false;
	}
	if (done)
		buffer__consume(&sink->waiting, done);
	if (err && err != -EAGAIN && !sink->is_failing) {
		say("warning: cannot write events: %s; recording goes on, and they are tried again",
		    strerror(-err));
		sink->is_failing = true;
	}
	return sink->waiting.size;
}
