// SPDX-License-Identifier: GPL-2.0-only
#include "capture/closer.h"
#include <errno.h>
#include <sys/socket.h>
#include "base/alloc.h"

static void close_all_but(const int *fds, size_t nr, int channel)
{
	int highest = channel;

	for (size_t i = 0; i < nr; i++)
		highest = max(highest, fds[i]);
	for (int fd = 0; fd < highest; fd++) {
		bool keep = fd == channel;

		for (size_t i = 0; i < nr; i++)
			keep |= fd == fds[i];
		if (!keep)
			close(fd);
	}
	close_range(highest + 1, ~0U, 0);
}

static void await_end(int channel)
{
	char byte;

	while (read(channel, &byte, 1) < 0 && errno == EINTR)
		continue;
}

int closer__start(const int *fds, size_t nr)
{
	int ends[2];

	if (!nr || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	if (!fork()) {
		close_all_but(fds, nr, ends[1]);
		shutdown(ends[1], SHUT_WR);
		await_end(ends[1]);
		_exit(0);
	}
	close(ends[1]);
	/* No pipe or lock of ours may outlive us. */
	await_end(ends[0]);
	return ends[0];
}
