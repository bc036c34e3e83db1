// SPDX-License-Identifier: GPL-2.0-only
#include "store/backlog.h"
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>
#include "base/clock.h"

void backlog__exit(struct backlog *backlog)
{
	buffer__exit(&backlog->bytes);
	*backlog = (struct backlog){};
}

void backlog__add(struct backlog *backlog, const struct buffer *bytes)
{
	if (!backlog__size(backlog))
		backlog->last_progress = monotonic_ns();
	if (backlog->sent >= backlog__size(backlog)) {
		buffer__consume(&backlog->bytes, backlog->sent);
		backlog->sent = 0;
	}
	buffer__add(&backlog->bytes, bytes->data, bytes->size);
}

/* O_NONBLOCK would change the file for all who share it. A writable pipe has room for PIPE_BUF. */
int backlog__flush(struct backlog *backlog, int fd)
{
	struct pollfd room = { .fd = fd, .events = POLLOUT };

	while (backlog__size(backlog) && poll(&room, 1, 0) > 0) {
		ssize_t done = write(fd, backlog->bytes.data + backlog->sent,
				     min(backlog__size(backlog), PIPE_BUF));

		if (done < 0)
			return errno == EAGAIN || errno == EINTR ? 0 : -errno;
		backlog->sent += done;
		backlog->last_progress = monotonic_ns();
	}
	return 0;
}
