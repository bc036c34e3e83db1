// SPDX-License-Identifier: GPL-2.0-only
#include "capture/workload.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

#define SPOOL_SIZE (64 * KiB)

static void redirect(enum workload_io io, int spool)
{
	int null __close = io == WORKLOAD_OFF_TERMINAL ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;

	if (null >= 0 && isatty(STDIN_FILENO))
		dup2(null, STDIN_FILENO);
	if (null >= 0 && isatty(STDERR_FILENO))
		dup2(spool >= 0 ? spool : null, STDERR_FILENO);
	if (io != WORKLOAD_KEEP_IO)
		dup2(STDERR_FILENO, STDOUT_FILENO);
}

static __noreturn void run(int channel, const char **argv, enum workload_io io, int spool)
{
	int error;
	char go;

	/* If the recorder dies or gives up, the command must not run unwatched. */
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	redirect(io, spool);
	execvp(argv[0], (char **)argv);
	error = errno;
	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int open_spool(void)
{
	int fd = open_temporary("/tmp");

	if (fd < 0)
		return fail(-1, "warning: the command's output cannot be kept: %s; set TMPDIR",
			    strerror(-fd));
	fcntl(fd, F_SETFL, O_APPEND);
	return fd;
}

int workload__prepare(struct workload *workload, const char **argv, enum workload_io io,
		      const char *preload)
{
	int ends[2];
	pid_t pid;

	*workload = (struct workload){ .name = argv[0], .channel = -1, .spool = -1 };
	if (io == WORKLOAD_OFF_TERMINAL && access("/dev/null", R_OK | W_OK))
		return fail(-errno,
			    "cannot keep %s off the screen without /dev/null: %m; mount /dev, or "
			    "use --stdio",
			    argv[0]);
	if (io == WORKLOAD_OFF_TERMINAL && isatty(STDERR_FILENO))
		workload->spool = open_spool();
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(-errno, "cannot start %s: %m", argv[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		if (preload)
			setenv("LD_PRELOAD", preload, 1);
		run(ends[1], argv, io, workload->spool);
	}
	workload->channel = ends[0];
	close(ends[1]);
	if (pid < 0)
		return fail(-errno, "cannot start %s: %m", argv[0]);
	workload->pid = workload->first_pid = pid;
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

/* Under --block it also stops for ptrace, which is no stop to its user. */
static int stop_signal(int wait_status, bool is_traced)
{
	bool is_group_stop = wait_status >> 16 == PTRACE_EVENT_STOP &&
			     WSTOPSIG(wait_status) != SIGTRAP;

	return WIFSTOPPED(wait_status) && (!is_traced || is_group_stop) ? WSTOPSIG(wait_status) : 0;
}

void workload__changed(struct workload *workload, int wait_status, bool is_traced)
{
	workload->stopped_by = stop_signal(wait_status, is_traced);
	if (WIFSTOPPED(wait_status) || WIFCONTINUED(wait_status))
		return;
	workload->pid = 0;
	workload->killed_by = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	workload->status = workload->killed_by ? 128 + workload->killed_by :
						 WEXITSTATUS(wait_status);
}

static off_t spool_excess(const struct workload *workload)
{
	struct stat st;

	if (workload->spool < 0 || fstat(workload->spool, &st))
		return 0;
	return max(st.st_size - (off_t)SPOOL_SIZE, 0);
}

void workload__trim_spool(const struct workload *workload)
{
	off_t excess = spool_excess(workload);

	if (excess &&
	    fallocate(workload->spool, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, excess))
		say_verbose("cannot trim the output of %s: %m", workload->name);
}

void workload__show_spool(struct workload *workload)
{
	off_t excess = spool_excess(workload);
	int spool __close = take_fd(&workload->spool);
	char *text __free = xzalloc(SPOOL_SIZE);
	ssize_t size = pread(spool, text, SPOOL_SIZE, excess);

	if (size <= 0)
		return;
	if (excess)
		say("%s wrote %s before what follows; redirect standard error to keep it all",
		    workload->name, size_text(excess).s);
	log__flush(NSEC_PER_SEC);
	write_all(STDERR_FILENO, text, size);
}
