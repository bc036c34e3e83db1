// SPDX-License-Identifier: GPL-2.0-only
#include "record/loop.h"
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include "base/clock.h"
#include "base/log.h"

#define TICK	       (NSEC_PER_SEC / 2)
#define SHORTEST_SLEEP (5 * NSEC_PER_MSEC) /* so that a stream is sorted in batches */
/* After a request to stop: the command is sent SIGTERM, and then given up on. */
#define TERMINATE_AFTER NSEC_PER_SEC
#define ABANDON_AFTER	(3 * NSEC_PER_SEC)

int recorder__catch_signals(struct recorder *rec)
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

/* A live viewer is the point of `top`: when it is over, so are we. */
static void reap_viewer(struct recorder *rec, int status)
{
	viewer__ended(&rec->viewer, status);
	if (!rec->viewer.over || !viewer__is_live(&rec->viewer) || !rec->collecting)
		return;
	rec->viewer_quit = !rec->stop_time && rec->workload.pid;
	request_stop(rec, SIGTERM, true);
}

static void reap(struct recorder *rec)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (WIFSTOPPED(status))
			block__hold(&rec->capture.block, pid, status);
		else if (pid == rec->workload.pid)
			workload__ended(&rec->workload, status);
		else if (pid == rec->viewer.pid)
			reap_viewer(rec, status);
		else if (pid == rec->publisher.viewer.pid)
			viewer__ended(&rec->publisher.viewer, status);
	}
	block__resume(&rec->capture.block, drain, &rec->collector);
}

void recorder__handle_signals(struct recorder *rec)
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
void recorder__commit(struct recorder *rec)
{
	if (rec->workload.channel >= 0)
		rec->exec_status = workload__read_outcome(&rec->workload);
	if (!rec->exec_status && rec->output.writer && !rec->output.err)
		rec->output.err = writer__commit(&rec->writer);
	if (!rec->exec_status && !rec->output.err)
		notifier__ready(&rec->notifier);
}

static bool has_targets_left(const struct recorder *rec)
{
	const struct session *session = &rec->collector.session;

	return target__kind(&rec->options->capture.target) != TARGET_TASKS ||
	       session->processes.nr_alive || session->queue.size;
}

static bool is_over(struct recorder *rec)
{
	u64 stopping = rec->stop_time ? monotonic_ns() - rec->stop_time : 0;

	if (rec->output.err || rec->exec_status)
		return true;
	if (rec->workload.pid) {
		if (stopping >= TERMINATE_AFTER && !rec->terminated) {
			kill(rec->workload.pid, SIGTERM);
			rec->terminated = true;
		}
		return stopping >= ABANDON_AFTER;
	}
	if (rec->options->command && !rec->options->follow)
		return true;
	return rec->stop_time || !has_targets_left(rec);
}

static void watch(struct recorder *rec, int slot, int fd)
{
	rec->polled[slot] = (struct pollfd){ .fd = fd, .events = POLLIN };
}

void recorder__poll(struct recorder *rec, u64 timeout)
{
	struct buildid_cache *cache = rec->output.cache;
	u64 nr_files_done = buildid_cache__progress(cache).done;
	eventfd_t ignored;

	viewer__pump(&rec->viewer, nr_files_done, &rec->polled[POLL_VIEWER]);
	viewer__pump(&rec->publisher.viewer, nr_files_done, &rec->polled[POLL_PUBLISHER]);
	watch(rec, POLL_SIGNALS, rec->signals);
	watch(rec, POLL_CACHE, buildid_cache__event_fd(cache));
	watch(rec, POLL_RINGS, rec->collecting ? rec->capture.rings.epoll : -1);
	watch(rec, POLL_CLOCK, rec->collecting ? rec->collector.clock.timer : -1);
	watch(rec, POLL_EXEC, workload__outcome_fd(&rec->workload));
	poll(rec->polled, ARRAY_SIZE(rec->polled),
	     (int)(round_up(timeout, NSEC_PER_MSEC) / NSEC_PER_MSEC));
	if (rec->polled[POLL_CACHE].revents)
		eventfd_read(rec->polled[POLL_CACHE].fd, &ignored);
}

static void wait_for_work(struct recorder *rec, u64 next_tick)
{
	u64 now = monotonic_ns(), sleep = session__time_to_flush(&rec->collector.session);

	recorder__poll(rec, min(max(sleep, SHORTEST_SLEEP), next_tick > now ? next_tick - now : 0));
	if (rec->polled[POLL_CLOCK].revents)
		clock_watch__rearm(&rec->collector.clock);
	/* Before anything slower: a new process may be about to take its files with it. */
	collector__round(&rec->collector);
	if (rec->polled[POLL_EXEC].revents)
		recorder__commit(rec);
	if (rec->polled[POLL_SIGNALS].revents)
		recorder__handle_signals(rec);
}

void recorder__collect(struct recorder *rec)
{
	u64 next_tick = monotonic_ns() + TICK;

	rec->collecting = true;
	while (!is_over(rec)) {
		wait_for_work(rec, next_tick);
		if (monotonic_ns() < next_tick)
			continue;
		collector__tick(&rec->collector);
		publisher__beat(&rec->publisher, &rec->collector.losses);
		next_tick = monotonic_ns() + TICK;
	}
	if (rec->workload.channel >= 0)
		recorder__commit(rec);
	collector__finish(&rec->collector);
	publisher__beat(&rec->publisher, &rec->collector.losses);
	rec->collecting = false;
	if (rec->options->command && !rec->workload.pid)
		processes__list_alive(&rec->collector.session.processes, &rec->descendants);
}
