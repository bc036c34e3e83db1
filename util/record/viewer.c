// SPDX-License-Identifier: GPL-2.0-only
#include "record/viewer.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include "base/clock.h"
#include "base/log.h"
#include "capture/requirements.h"

#define MAX_BACKLOG	(16 * MiB)
#define PIPE_FD		3
#define ANNOUNCE_BURST	10
#define ANNOUNCE_PERIOD (6 * NSEC_PER_SEC)

bool announcement__is_due(struct announcements *announcements)
{
	u64 now = monotonic_ns(), from = max(announcements->from, now);

	if (from - now <= (ANNOUNCE_BURST - 1) * ANNOUNCE_PERIOD) {
		announcements->from = from + ANNOUNCE_PERIOD;
		return true;
	}
	if (!announcements->said_quiet)
		say("crashes are coming fast: recording goes on, but only some will be announced");
	announcements->said_quiet = true;
	return false;
}

static __noreturn void become_viewer(int pipe, struct viewer *viewer, viewer_fn *run,
				     const void *arg)
{
	dup2(pipe, PIPE_FD);
	close_range(PIPE_FD + 1, ~0U, 0);
	drop_capabilities();
	/* It ends when the pipe does, so that it shows all that the recorder drains at the end. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	exit(run(PIPE_FD, viewer->tally, arg));
}

int viewer__spawn(struct viewer *viewer, viewer_fn *run, const void *arg)
{
	void *shared = mmap(NULL, sizeof(*viewer->tally), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];
	pid_t pid;

	*viewer = (struct viewer){ .pipe = -1 };
	if (shared == MAP_FAILED || pipe2(ends, O_CLOEXEC))
		return fail(-errno, "cannot start the process that explains crashes: %m");
	viewer->tally = shared;
	pid = fork();
	if (!pid)
		become_viewer(ends[0], viewer, run, arg);
	viewer->pipe = ends[1];
	close(ends[0]);
	if (pid < 0)
		return fail(-errno, "cannot start the process that explains crashes: %m");
	viewer->pid = pid;
	fcntl(viewer->pipe, F_SETFL, O_NONBLOCK);
	return 0;
}

void viewer__exit(struct viewer *viewer)
{
	close_at(&viewer->pipe);
	buffer__exit(&viewer->backlog);
	if (viewer->tally)
		munmap(viewer->tally, sizeof(*viewer->tally));
}

bool viewer__pump(struct viewer *viewer)
{
	struct buffer *backlog = &viewer->backlog;

	while (viewer->pipe >= 0 && viewer->sent < backlog->size) {
		ssize_t done = write(viewer->pipe, backlog->data + viewer->sent,
				     backlog->size - viewer->sent);

		if (done < 0 && errno == EAGAIN)
			break;
		if (done < 0)
			close_at(&viewer->pipe);
		viewer->sent += max(done, 0);
	}
	if (viewer->pipe < 0 || viewer->sent == backlog->size) {
		buffer__exit(backlog);
		viewer->sent = 0;
	} else if (viewer->sent > MAX_BACKLOG / 4) {
		buffer__consume(backlog, viewer->sent);
		viewer->sent = 0;
	}
	return backlog->size;
}

bool viewer__send(struct viewer *viewer, const struct buffer *frame, bool essential)
{
	if (viewer->backlog.size - viewer->sent > (essential ? 2 : 1) * MAX_BACKLOG)
		return false;
	buffer__add(&viewer->backlog, frame->data, frame->size);
	viewer__pump(viewer);
	return true;
}
