// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "record/collector.h"
#include "record/notify.h"
#include "ui/summary.h"

#define TICK	       (NSEC_PER_SEC / 2)
#define SHORTEST_SLEEP (5 * NSEC_PER_MSEC) /* so that a stream is sorted in batches */
#define RESERVED_FILES 256
#define NICENESS       (-10)
/* After a request to stop: the command is sent SIGTERM, and then given up on. */
#define TERMINATE_AFTER NSEC_PER_SEC
#define ABANDON_AFTER	(3 * NSEC_PER_SEC)
#define VIEWER_PATIENCE (5 * NSEC_PER_SEC)

struct recorder {
	struct recorder_options *options;
	struct workload workload;
	struct viewer viewer;
	struct capture capture;
	struct writer writer;
	struct output output;
	struct collector collector;
	struct notifier notifier;
	int signals;
	bool collecting;
	int stop_signal;
	u64 stop_time; /* monotonic; 0 until we are asked to stop */
	bool terminated, viewer_quit, viewer_failed;
	int exec_status;
};

static int catch_signals(struct recorder *rec)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2, SIGCHLD };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGCHLD, SIG_DFL);
	/* The write's error says more. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	rec->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	return rec->signals < 0 ? fail(-errno, "cannot catch signals: %m") : 0;
}

static void request_stop(struct recorder *rec, int signo, bool forward)
{
	if (rec->workload.pid && forward)
		kill(rec->workload.pid, signo);
	if (rec->stop_time)
		return;
	rec->stop_time = monotonic_ns();
	rec->stop_signal = signo;
	rec->terminated = forward && signo == SIGTERM;
}

static void drain(void *collector)
{
	collector__round(collector);
}

static void reap(struct recorder *rec)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (WIFSTOPPED(status)) {
			block__hold(&rec->capture.block, pid, status);
		} else if (pid == rec->workload.pid) {
			workload__ended(&rec->workload, status);
		} else if (pid == rec->viewer.pid) {
			rec->viewer.pid = 0;
			rec->viewer_failed = status != 0;
			log__hold(false);
			if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
				say("the process that explains crashes died: %s",
				    strsignal(WTERMSIG(status)));
			if (!rec->options->live || !rec->collecting)
				continue;
			rec->viewer_quit = !rec->stop_time && rec->workload.pid;
			request_stop(rec, SIGTERM, true);
		}
	}
	block__resume(&rec->capture.block, drain, &rec->collector);
}

static void handle_signals(struct recorder *rec)
{
	struct signalfd_siginfo info;
	bool children = false;

	while (read(rec->signals, &info, sizeof(info)) == sizeof(info)) {
		int signo = (int)info.ssi_signo;

		children |= signo == SIGCHLD;
		/* The terminal's signals have reached the command already. */
		if (signo == SIGINT || signo == SIGTERM)
			request_stop(rec, signo, info.ssi_code != SI_KERNEL);
		else if (signo == SIGHUP && rec->collecting)
			output__reopen(&rec->output);
		else if (signo == SIGUSR2 && rec->collecting &&
			 rotation__is_on(&rec->options->rotation))
			output__rotate(&rec->output);
	}
	if (children)
		reap(rec);
}

/* Only a recording that has really begun may displace the previous one. */
static void commit(struct recorder *rec)
{
	if (rec->workload.channel >= 0)
		rec->exec_status = workload__read_outcome(&rec->workload);
	if (!rec->exec_status && rec->output.writer && !rec->output.err)
		rec->output.err = writer__commit(&rec->writer);
	if (!rec->exec_status && !rec->output.err)
		notifier__ready(&rec->notifier);
}

static bool is_over(struct recorder *rec)
{
	const struct session *session = &rec->collector.session;
	u64 stopping = rec->stop_time ? monotonic_ns() - rec->stop_time : 0;

	if (rec->output.err || rec->exec_status)
		return true;
	if (!rec->options->command) {
		return rec->stop_time ||
		       (target__kind(&rec->options->capture.target) == TARGET_TASKS &&
			!session->processes.nr_alive && !session->queue.size);
	}
	if (rec->workload.pid && stopping >= TERMINATE_AFTER && !rec->terminated) {
		kill(rec->workload.pid, SIGTERM);
		rec->terminated = true;
	}
	return !rec->workload.pid || stopping >= ABANDON_AFTER;
}

static void wait_for_work(struct recorder *rec, u64 next_tick)
{
	enum { SIGNALS, RINGS, CLOCK, EXEC, VIEWER };
	struct pollfd fds[] = {
		[SIGNALS] = { .fd = rec->signals, .events = POLLIN },
		[RINGS] = { .fd = rec->capture.rings.epoll, .events = POLLIN },
		[CLOCK] = { .fd = rec->collector.clock.timer, .events = POLLIN },
		[EXEC] = { .fd = workload__outcome_fd(&rec->workload), .events = POLLIN },
		[VIEWER] = { .fd = viewer__pump(&rec->viewer) ? rec->viewer.pipe : -1,
			     .events = POLLOUT },
	};
	u64 now = monotonic_ns(), sleep = session__time_to_flush(&rec->collector.session);

	sleep = min(max(sleep, SHORTEST_SLEEP), next_tick > now ? next_tick - now : 0);
	if (buildid_cache__work(&rec->output.cache))
		sleep = 0;
	poll(fds, ARRAY_SIZE(fds), (int)(round_up(sleep, NSEC_PER_MSEC) / NSEC_PER_MSEC));
	if (fds[CLOCK].revents)
		clock_watch__rearm(&rec->collector.clock);
	/* Before anything slower: a new process may be about to take its files with it. */
	collector__round(&rec->collector);
	if (fds[EXEC].revents)
		commit(rec);
	if (fds[SIGNALS].revents)
		handle_signals(rec);
}

static void collect(struct recorder *rec)
{
	u64 next_tick = monotonic_ns() + TICK;

	rec->collecting = true;
	while (!is_over(rec)) {
		wait_for_work(rec, next_tick);
		if (monotonic_ns() < next_tick)
			continue;
		collector__tick(&rec->collector);
		next_tick = monotonic_ns() + TICK;
	}
	if (rec->workload.channel >= 0)
		commit(rec);
	collector__finish(&rec->collector);
	rec->collecting = false;
}

/* Lets the viewer show what it has. A stuck one holds us only until we are told to stop. */
static void await_viewer(struct recorder *rec)
{
	u64 since = monotonic_ns();
	bool told = false;

	while (rec->viewer.pid) {
		bool has_backlog = viewer__pump(&rec->viewer);
		struct pollfd fds[] = {
			{ .fd = rec->signals, .events = POLLIN },
			{ .fd = has_backlog ? rec->viewer.pipe : -1, .events = POLLOUT },
		};

		if (!has_backlog)
			close_at(&rec->viewer.pipe);
		if (rec->stop_time && rec->options->full_screen && !told)
			told = !kill(rec->viewer.pid, SIGTERM);
		poll(fds, ARRAY_SIZE(fds), TICK / NSEC_PER_MSEC);
		if (fds[1].revents)
			since = monotonic_ns();
		if ((rec->stop_time || !rec->options->live) &&
		    monotonic_ns() - since > VIEWER_PATIENCE) {
			if (rec->options->live)
				say("warning: the output is not being read, so the last crashes "
				    "were not shown");
			kill(rec->viewer.pid, SIGKILL);
			since = monotonic_ns();
		}
		handle_signals(rec);
	}
}

static void say_watching(const struct recorder *rec)
{
	const struct target *target = &rec->options->capture.target;
	struct buffer text __buffer = {};

	if (rec->options->command) {
		buffer__printf(&text, "%s (pid %d)", rec->workload.name, rec->workload.pid);
	} else if (target->cgroup || target->user) {
		buffer__printf(&text, "%s %s", target->cgroup ? "cgroup" : "user",
			       target->cgroup ?: target->user);
	} else if (target->pids.list.nr) {
		vec__for_each(pid, &target->pids.list)
			buffer__printf(&text, "%s%u", text.size ? "," : "pid ", *pid);
	} else {
		buffer__puts(&text, "all processes");
	}
	if (rec->capture.no_lbr)
		buffer__printf(&text, "; no LBR: %s", rec->capture.no_lbr);
	say("watching %s", buffer__string(&text));
}

static void say_summary(const struct recorder *rec)
{
	u64 crashes = rec->output.nr_certain + rec->viewer.tally->confirmed;
	struct counters losses = rec->collector.losses;
	struct buffer text __buffer = {};

	if (!rec->output.writer) {
		losses.lost_crashes += rec->output.nr_unshown;
		crashes -= min(crashes, rec->output.nr_unshown);
	}
	buffer__printf(&text, "%s, ", count_text(crashes, "crash", "crashes").s);
	describe_losses(&text, &losses);
	if (rec->output.writer && rec->output.nr_unshown)
		buffer__printf(&text, ", %llu recorded but not shown", rec->output.nr_unshown);
	if (rec->output.writer)
		buffer__printf(&text, ", %s in %s", size_text(rec->writer.total_size).s,
			       rec->writer.path);
	say("%s", buffer__string(&text));
}

static int exit_status(const struct recorder *rec)
{
	if (rec->workload.pid && !rec->exec_status)
		say("%s (pid %d) is still running, unwatched", rec->workload.name,
		    rec->workload.pid);
	if (rec->exec_status)
		return rec->exec_status;
	if (rec->output.err || (rec->options->live && rec->viewer_failed && !rec->stop_time) ||
	    (rec->options->live && rec->viewer_failed && rec->viewer_quit))
		return EXIT_RECORDER_FAILED;
	if (rec->viewer_quit)
		return 0;
	return rec->workload.pid ? 128 + rec->stop_signal : rec->workload.status;
}

static int record(struct recorder *rec)
{
	struct recorder_options *options = rec->options;
	u64 files = raise_file_limit(),
	    for_rings = RESERVED_FILES + (NR_RINGS + 1ULL) * possible_cpus();
	struct session_options session = {
		/* More than one drain can bring, so that the cap never breaks the order. */
		.max_queued = max(3 * capture__ring_bytes(&rec->capture), 64 * MiB),
		.max_open_files = files > 2 * for_rings ? (files - for_rings) / 2 : files / 4,
		.site_count = options->site_count,
		.site_period = options->site_period,
	};
	int status = EXIT_RECORDER_FAILED;

	buildid_cache__init(&rec->output.cache, options->cache_dir, options->cache_size);
	collector__init(&rec->collector, &rec->capture, &rec->output, &session);
	if (!collector__start(&rec->collector)) {
		if (!options->command)
			commit(rec);
		if (!rec->output.err)
			say_watching(rec);
		log__hold(options->full_screen);
		if (options->full_screen)
			collector__show_rates(&rec->collector);
		workload__release(&rec->workload);
		collect(rec);
		status = 0;
	}
	rec->capture.block.letting_go = true;
	capture__close(&rec->capture);
	output__exit(&rec->output);
	collector__exit(&rec->collector);
	return status;
}

/* The children come first, so that they inherit nothing of what we open or change. */
static int prepare(struct recorder *rec)
{
	struct recorder_options *options = rec->options;
	enum workload_io io = WORKLOAD_KEEP_IO;
	int err;

	if (options->live || (options->output && !strcmp(options->output, "-")))
		io = options->full_screen ? WORKLOAD_OFF_TERMINAL : WORKLOAD_STDOUT_TO_STDERR;
	if (options->command) {
		err = workload__prepare(&rec->workload, options->command, io);
		if (err)
			return err;
		vec__push(&options->capture.target.pids.list, rec->workload.pid);
		options->capture.is_command = true;
	}
	err = viewer__spawn(&rec->viewer, options->viewer, options->viewer_arg) ?:
										  catch_signals(rec);
	if (!err && options->output) {
		rec->output.writer = &rec->writer;
		err = writer__open(&rec->writer, options->output, &options->rotation);
	}
	raise_file_limit();
	/* The rings must be drained while the targets have every CPU busy. */
	setpriority(PRIO_PROCESS, 0, min(NICENESS, getpriority(PRIO_PROCESS, 0)));
	return err ?: capture__open(&rec->capture, &options->capture);
}

int recorder__run(struct recorder_options *options)
{
	struct recorder rec = {
		.options = options,
		.workload.channel = -1,
		.viewer.pipe = -1,
		.signals = -1,
		.output = { .viewer = &rec.viewer, .live = options->live },
	};
	int status = EXIT_RECORDER_FAILED;

	notifier__init(&rec.notifier);
	if (!prepare(&rec))
		status = record(&rec);
	workload__cancel(&rec.workload);
	capture__close(&rec.capture);
	if (rec.signals >= 0)
		await_viewer(&rec);
	if (!status && !rec.exec_status &&
	    !(rec.viewer_quit && !options->full_screen && !options->output))
		say_summary(&rec);
	if (rec.output.writer)
		rec.output.err = writer__close(&rec.writer) ?: rec.output.err;
	status = status ?: exit_status(&rec);
	block__exit(&rec.capture.block);
	viewer__exit(&rec.viewer);
	notifier__exit(&rec.notifier);
	close_at(&rec.signals);
	return status;
}
