// SPDX-License-Identifier: GPL-2.0-only
#include "capture/workload.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include "base/alloc.h"
#include "base/log.h"

static void redirect(enum workload_io io)
{
	int null __close = io == WORKLOAD_OFF_TERMINAL ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;

	if (null >= 0 && isatty(STDIN_FILENO))
		dup2(null, STDIN_FILENO);
	if (null >= 0 && isatty(STDERR_FILENO))
		dup2(null, STDERR_FILENO);
	if (io != WORKLOAD_KEEP_IO)
		dup2(STDERR_FILENO, STDOUT_FILENO);
}

static __noreturn void run(int channel, const char **argv, enum workload_io io)
{
	int error;
	char go;

	/* If the recorder dies or gives up, the command must not run unwatched. */
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	redirect(io);
	execvp(argv[0], (char **)argv);
	error = errno;
	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int workload__prepare(struct workload *workload, const char **argv, enum workload_io io,
		      const char *preload)
{
	int ends[2];
	pid_t pid;

	*workload = (struct workload){ .name = argv[0], .channel = -1 };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(-errno, "cannot start %s: %m", argv[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		if (preload)
			setenv("LD_PRELOAD", preload, 1);
		run(ends[1], argv, io);
	}
	workload->channel = ends[0];
	close(ends[1]);
	if (pid < 0)
		return fail(-errno, "cannot start %s: %m", argv[0]);
	workload->pid = pid;
	return 0;
}

void workload__release(struct workload *workload)
{
	send(workload->channel, "", 1, MSG_NOSIGNAL);
}

int workload__outcome_fd(const struct workload *workload)
{
	return workload->channel;
}

int workload__read_outcome(struct workload *workload)
{
	int channel __close = take_fd(&workload->channel), error;

	if (TEMP_FAILURE_RETRY(read(channel, &error, sizeof(error))) != sizeof(error))
		return 0;
	if (error == ENOENT)
		return fail(EXIT_NOT_FOUND, "cannot run %s: command not found; check its path",
			    workload->name);
	return fail(EXIT_CANNOT_RUN, "cannot run %s: %s", workload->name, strerror(error));
}

void workload__cancel(struct workload *workload)
{
	close_at(&workload->channel);
}

void workload__ended(struct workload *workload, int wait_status)
{
	workload->pid = 0;
	workload->status = WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) :
						      WEXITSTATUS(wait_status);
}
