// SPDX-License-Identifier: GPL-2.0-only
#include "chase/run.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/text.h"
#include "heap_shim/pool.h"

int runner__init(struct runner *runner)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE };
	struct sigaction action;
	sigset_t set;

	*runner = (struct runner){};
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		if (!sigaction(caught[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&set, caught[i]);
	}
	sigprocmask(SIG_BLOCK, &set, &runner->mask);
	runner->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	return replay__init(&runner->input) ?:
		       runner->signals < 0  ? fail(-errno, "cannot catch signals: %m") :
					      0;
}

/* What the terminal sends has reached the @recorder too. That is 0 between the runs. */
static void take_signals(struct runner *runner, pid_t recorder)
{
	struct signalfd_siginfo info;

	while (read(runner->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGPIPE)
			continue;
		runner->stop_signal = (int)info.ssi_signo;
		if (recorder && info.ssi_code != SI_KERNEL)
			kill(recorder, runner->stop_signal);
	}
}

bool runner__is_stopped(struct runner *runner)
{
	take_signals(runner, 0);
	return runner->stop_signal;
}

static int open_tally(void)
{
	int fd = memfd_create("segvmon-tally", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 && (ftruncate(fd, TALLY_SHARDS * sizeof(struct guard_tally)) ||
			fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW)))
		close_at(&fd);
	return fd;
}

static void read_tally(int fd, struct run *run)
{
	struct guard_tally shards[TALLY_SHARDS];

	if (read_at(fd, shards, sizeof(shards), 0))
		return;
	for (int i = 0; i < TALLY_SHARDS; i++) {
		run->nr_guarded += shards[i].guarded;
		run->nr_unguarded += shards[i].unguarded;
	}
}

static __noreturn void record(struct runner *runner, struct recorder_options *options, int tally)
{
	if (tally >= 0)
		setenv(TALLY_VARIABLE, textf("/proc/%d/fd/%d", getppid(), tally).s, 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	close(runner->signals);
	sigprocmask(SIG_SETMASK, &runner->mask, NULL);
	_exit(recorder__run(options));
}

int runner__run(struct runner *runner, struct recorder_options *options, struct run *run)
{
	int tally __close = lead__guards(&options->capture.aim.lead) ? open_tally() : -1;
	struct stat before = {}, after;
	int err = replay__begin(&runner->input), status = 0;
	pid_t pid;

	*run = (struct run){};
	if (err)
		return err;
	stat(options->output, &before);
	pid = fork();
	if (pid < 0)
		return fail(-errno, "cannot start a recorder: %m");
	replay__connect(&runner->input, !pid);
	if (!pid)
		record(runner, options, tally);
	while (!waitpid(pid, &status, WNOHANG)) {
		struct pollfd polled[] = { { runner->signals, POLLIN },
					   replay__pump(&runner->input) };

		poll(polled, ARRAY_SIZE(polled), -1);
		take_signals(runner, pid);
	}
	replay__end(&runner->input);
	read_tally(tally, run);
	run->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	run->is_recorded = !stat(options->output, &after) &&
			   (after.st_ino != before.st_ino ||
			    stat__mtime(&after) != stat__mtime(&before));
	return 0;
}

void runner__exit(struct runner *runner)
{
	take_signals(runner, 0);
	replay__exit(&runner->input);
	close_at(&runner->signals);
	sigprocmask(SIG_SETMASK, &runner->mask, NULL);
	if (runner->stop_signal && runner->stop_signal != SIGQUIT)
		raise(runner->stop_signal);
}
